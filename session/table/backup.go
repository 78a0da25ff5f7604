package table

// MarkFromBackup says that the session was restored from a backup. Unless it already had its results,
// it counts as an old copy: it signs no further state, and goes on chain only if a person asks.
func (s *Session) MarkFromBackup() {
	if !s.Status.Resolved {
		s.channel.MarkPossibleDataLoss()
		s.editSetup().FromBackup = true
	}
}
