package drafts

// merge joins two changes of one file, if they do not contradict each other.
func merge(_ string, base, ours, theirs []byte) ([]byte, bool) {
	switch {
	case same(base, theirs), same(ours, theirs):
		return ours, true
	case same(base, ours):
		return theirs, true
	}
	return nil, false
}
