package session

// ClaimTheOtherSeat makes the player's next proposal break the alternation, as a dishonest client's could.
func (p *Player) ClaimTheOtherSeat() {
	claimed := make(chan struct{})
	p.loop.post(p.loop.ctx, func() {
		hands := &p.sessions.findTable(p.profile.Tables[0]).session.Hands
		hands.WeGoFirst = !hands.WeGoFirst
		close(claimed)
	})
	<-claimed
}
