// Notices prints the licence notices that must travel with a program: those of Go, of each module
// linked into it, and of the fonts and data that it embeds.
//
//	go run ./packaging/notices GOOS PACKAGE
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/image/font/sfnt"
)

var noticeNamePattern = regexp.MustCompile(`(?i)^(licen[cs]e|copying|copyright|notice)[^.]*(\.txt|\.md)?$`)

// linkedPackage is a package, as go list describes it.
type linkedPackage struct {
	Dir, Root  string
	EmbedFiles []string
	Module     *module // nil in Go's own library
}

type module struct {
	Path, Version, Dir string
	Main               bool
}

// notices holds each text by its heading.
type notices map[string]string

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: notices GOOS PACKAGE")
	}
	packages, err := listPackages(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	found, err := collectNotices(packages)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := io.WriteString(os.Stdout, found.String()); err != nil {
		log.Fatal(err)
	}
}

func listPackages(goos, program string) (packages []linkedPackage, err error) {
	command := exec.Command("go", "list", "-deps", "-json=Dir,Root,EmbedFiles,Module", program)
	command.Env, command.Stderr = append(os.Environ(), "GOOS="+goos, "CGO_ENABLED=1"), os.Stderr
	listing, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list what %s links: %w", program, err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var p linkedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}

func collectNotices(packages []linkedPackage) (notices, error) {
	found, modules := notices{}, map[string]string{}
	for _, p := range packages {
		switch {
		case p.Module == nil:
			// Distributions move Go's own LICENSE out of its tree. This one has the same text.
			modules["Go"] = filepath.Join(p.Root, "src/vendor/golang.org/x/crypto")
		case !p.Module.Main:
			modules[p.Module.Path+" "+p.Module.Version] = p.Module.Dir
		}
		if err := found.addEmbedded(p); err != nil {
			return nil, err
		}
	}
	for name, dir := range modules {
		before := len(found)
		if err := found.addDirectory(name, dir); err != nil {
			return nil, err
		}
		if len(found) == before {
			return nil, fmt.Errorf("%s has no licence file", name)
		}
	}
	return found, nil
}

// addEmbedded adds the notices in the fonts that p embeds, and those stored
// beside our own embedded data.
func (n notices) addEmbedded(p linkedPackage) (err error) {
	for _, file := range p.EmbedFiles {
		path := filepath.Join(p.Dir, file)
		switch extension := filepath.Ext(file); {
		case extension == ".ttf", extension == ".otf":
			err = n.addFont(path)
		case p.Module != nil && p.Module.Main && strings.Contains(file, "/"):
			directory := filepath.Dir(path)
			err = n.addDirectory("Data in "+filepath.ToSlash(strings.TrimPrefix(directory, p.Module.Dir))[1:], directory)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addDirectory adds the notices in dir and its subdirectories, where modules
// keep those of bundled code.
func (n notices) addDirectory(name, dir string) error {
	root := os.DirFS(dir)
	return fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == "cmd"):
			return fs.SkipDir
		case entry.IsDir() || !noticeNamePattern.MatchString(entry.Name()):
			return nil
		}
		text, err := fs.ReadFile(root, path)
		n[name+": "+path] = string(text)
		return err
	})
}

// addFont reads the font's own name table, since some come with no licence file.
func (n notices) addFont(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	font, err := sfnt.Parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var lines []string
	for _, id := range []sfnt.NameID{sfnt.NameIDCopyright, sfnt.NameIDDesigner, sfnt.NameIDLicense, sfnt.NameIDLicenseURL} {
		if line, err := font.Name(nil, id); err == nil {
			lines = append(lines, line)
		}
	}
	n["Font "+filepath.Base(path)] = strings.Join(lines, "\n")
	return nil
}

func (n notices) String() string {
	var text strings.Builder
	text.WriteString("This program includes the following work by others.\n")
	for _, heading := range slices.Sorted(maps.Keys(n)) {
		fmt.Fprintf(&text, "\n%s\n%s\n%[1]s\n\n%[3]s\n", strings.Repeat("=", 80), heading, strings.TrimSpace(n[heading]))
	}
	return text.String()
}
