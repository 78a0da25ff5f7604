version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - gocyclo
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
  settings:
    gocyclo:
      min-complexity: 20
    misspell:
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: app and playd → practice → session → chain, hubclient, games → engine.
    depguard:
      rules:
        fyne-stays-in-the-window:
          files: ["$all", "!${config-path}/app/**", "!${config-path}/assets/**", "!${config-path}/main*.go"]
          deny:
            - { pkg: fyne.io, desc: only the window draws }
            - { pkg: hotpotato/app, desc: nothing depends on the window }
            - { pkg: hotpotato/assets, desc: only the window draws }
        engine-is-pure:
          files: ["${config-path}/engine/**", "!${config-path}/engine/enginetest/**", "!$test"]
          deny:
            - { pkg: time, desc: the engine has no clock }
            - { pkg: os, desc: the engine does no I/O }
            - { pkg: net, desc: the engine does no I/O }
            - { pkg: database, desc: the engine does no I/O }
            - { pkg: hotpotato/chain, desc: the engine is the bottom layer }
            - { pkg: hotpotato/games, desc: the engine knows no particular game }
            - { pkg: hotpotato/hub, desc: the engine is the bottom layer }
        below-the-session:
          files:
            - "${config-path}/engine/**"
            - "${config-path}/chain/**"
            - "${config-path}/games/**"
            - "${config-path}/hubclient/**"
            - "${config-path}/hubd/**"
            - "${config-path}/tower/**"
            - "${config-path}/internal/**"
          deny:
            - { pkg: hotpotato/session, desc: the session is a layer above }
            - { pkg: hotpotato/practice, desc: practice is a layer above }
        session:
          files: ["${config-path}/session/**", "!$test"]
          deny:
            - { pkg: hotpotato/practice, desc: practice is a layer above }
            - { pkg: hotpotato/chain/sim, desc: a session reaches every chain through chain.Source }
        session-parts:
          # memhub and storetest serve a player from outside.
          files: ["${config-path}/session/*/**", "!${config-path}/session/memhub/**", "!${config-path}/session/store/storetest/**", "!$test"]
          deny:
            - { pkg: hotpotato/session$, desc: the parts of a player never see the player }
        session-state-machines-are-pure:
          files: ["${config-path}/session/table/**", "${config-path}/session/matchmaking/**", "!$test"]
          list-mode: strict
          allow:
            [cmp, encoding/hex, errors, fmt, io$, maps, slices, strconv, strings, time, golang.org/x/time/rate,
            hotpotato/engine, hotpotato/games$, hotpotato/hubclient$, hotpotato/internal/hubwire,
            encoding/binary, hotpotato/session/channelbackup, hotpotato/session/contacts, hotpotato/session/identity,
            hotpotato/session/notices, hotpotato/session/transport, hotpotato/session/table, hotpotato/session/api]
        session-io-knows-no-session:
          files: ["${config-path}/session/monitor/**", "${config-path}/session/accounts/**", "${config-path}/session/store/**", "!$test"]
          deny:
            - { pkg: hotpotato/session/table, desc: the player connects these packages }
            - { pkg: hotpotato/session/matchmaking, desc: the player connects these packages }
            - { pkg: hotpotato/session/present, desc: the player connects these packages }
        store-knows-no-api:
          files: ["${config-path}/session/store/**"]
          deny:
            - { pkg: hotpotato/session/api, desc: what front ends see is not the storage format }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [hotpotato]
