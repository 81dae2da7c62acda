package host

// Each agent has a random stream of one word: a counter that steps by the golden
// ratio and is then scrambled (the SplitMix64 generator).
const goldenStep = 0x9e3779b97f4a7c15

func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func seedStream(seed uint64, agent int) uint64 {
	return scramble(scramble(seed+goldenStep) + uint64(agent))
}

// RandomBits draws 64 bits from the agent's random stream.
func (Backend) RandomBits(c Context) uint64 {
	c.agent.random += goldenStep
	return scramble(c.agent.random)
}

// Random draws a number that is at least 0 and less than 1.
func (c Context) Random() float64 { return float64(backend.RandomBits(c)>>11) / (1 << 53) }

// Deviate draws a duration evenly from within deviation of seconds, and not
// below 0. With no deviation it draws nothing.
func (c Context) Deviate(seconds, deviation float64) float64 {
	if deviation <= 0 {
		return seconds
	}
	low := max(0, seconds-deviation)
	return low + float64(c.Random()*(seconds+deviation-low))
}
