package btlua

// Stats is what a host has done since it was made or restored. Reloads do not reset it.
type Stats struct {
	// Mods are in the order of loading.
	Mods []ModStats
	// LeftOut is as [Mods.LeftOut].
	LeftOut []LeftOut
	// PutOff counts the agents whose turns Options.WorkPerFrame put off in the last frame, and
	// TotalPutOff adds that up over all frames.
	PutOff      int
	TotalPutOff int64
}

// ModStats is one mod's part of [Stats].
type ModStats struct {
	// Source is the Name of its [Source], if it has one.
	Name, Source string
	// Errors counts those of its code and its trees, reported or not.
	Errors int
	// Work counts the instructions that its callbacks, wraps and handlers have run, and
	// Allocated the bytes that they have made, garbage included.
	Work, Allocated int64
	// Memory is about how many bytes its scripts keep.
	Memory int64
	// Quarantines counts those that have begun. Quarantined names its classes, handlers and wraps
	// that are quarantined now, for one agent or for all.
	Quarantines int
	Quarantined []string
	// ScriptsOff is set while [Host.SwitchScripts] has them off.
	ScriptsOff bool
}

// Stats returns the figures for an operator. They are always counted, and asking changes nothing
// in the run. Memory is measured when asked for, but only once in a simulated second unless
// scripts have allocated much since.
func (h *Host) Stats() Stats {
	stats := Stats{LeftOut: h.mods.LeftOut()}
	stats.PutOff, stats.TotalPutOff = backend.PutOff(h.Host)
	for i, u := range h.mods.scripts.Usage(h.Host) {
		mod := h.mods.mods[i]
		stats.Mods = append(stats.Mods, ModStats{
			Name: mod.Name, Source: mod.source.Name, Errors: backend.ErrorsOf(h.Host, mod.Name),
			Work: u.Work, Allocated: u.Allocated, Memory: u.Memory,
			Quarantines: u.Quarantines, Quarantined: u.Quarantined, ScriptsOff: u.Off,
		})
	}
	return stats
}

// SwitchScripts switches one mod's scripts off, or on again. While they are off its script nodes
// fail, those that are running too, and its wraps and handlers are passed over. Its trees, its
// patches and its state stay. The switch is saved, recorded, and kept through a reload.
func (h *Host) SwitchScripts(mod string, on bool) error {
	return h.mods.explainMissing(mod, backend.SwitchScripts(h.Host, mod, on))
}
