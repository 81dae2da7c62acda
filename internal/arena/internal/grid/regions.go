package grid

// regions divides a map into the parts that can be travelled between. Since
// no step cuts a corner, cells join only along their edges.
type regions struct {
	of []int32 // by cell: its region, counted from 1, or 0 if it is blocked

	// The runs of region r are runs[firstRun[r]:firstRun[r+1]], in reading order.
	runs     []run
	firstRun []int32
}

// run is an unbroken stretch of one row, both ends included.
type run struct{ y, left, right int16 }

// Connected tells in constant time whether there is a way from a to b. Flying
// crosses water and trees, but not walls. A blocked cell is not connected even
// to itself.
func (m *Map) Connected(a, b Cell, flying bool) bool {
	if !m.contains(a) || !m.contains(b) {
		return false
	}
	regionOf := m.walking.of
	if flying {
		regionOf = m.flying.of
	}
	region := regionOf[m.index(a)]
	return region != 0 && region == regionOf[m.index(b)]
}

func findRegions(m *Map, way passage) *regions {
	runs := findRuns(m, way)
	regionOfRun, count := joinRuns(runs)
	r := &regions{
		of:       make([]int32, len(m.chars)),
		runs:     make([]run, len(runs)),
		firstRun: make([]int32, count+2),
	}
	// A counting sort: each entry of firstRun starts as the end of its region
	// and moves to the start as the region is filled from the back.
	for _, region := range regionOfRun {
		r.firstRun[region]++
	}
	for region := range count + 1 {
		r.firstRun[region+1] += r.firstRun[region]
	}
	for i := len(runs) - 1; i >= 0; i-- {
		stretch, region := runs[i], regionOfRun[i]
		r.firstRun[region]--
		r.runs[r.firstRun[region]] = stretch
		row := r.of[m.index(Cell{0, int(stretch.y)}):]
		for x := stretch.left; x <= stretch.right; x++ {
			row[x] = region
		}
	}
	return r
}

// findRuns lists the runs of a map in reading order.
func findRuns(m *Map, way passage) []run {
	var runs []run
	for y := range m.height {
		row := m.index(Cell{0, y})
		for x := 0; x < m.width; x++ {
			left := x
			for m.lets(row+x, way) {
				x++
			}
			if x > left {
				runs = append(runs, run{int16(y), int16(left), int16(x - 1)})
			}
		}
	}
	return runs
}

// joinRuns numbers the regions that touching runs form, by union-find.
func joinRuns(runs []run) (regionOfRun []int32, count int32) {
	parent := make([]int32, len(runs)) // never a later run
	root := func(i int32) int32 {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	above := 0 // the first run that may touch this one or a later one
	for i, r := range runs {
		parent[i] = int32(i)
		for runs[above].y < r.y-1 || runs[above].y == r.y-1 && runs[above].right < r.left {
			above++
		}
		for j := above; runs[j].y < r.y && runs[j].left <= r.right; j++ {
			a, b := root(int32(i)), root(int32(j))
			parent[max(a, b)] = min(a, b)
		}
	}
	regionOfRun = make([]int32, len(runs))
	for i, p := range parent {
		if int(p) == i {
			count++
			regionOfRun[i] = count
		} else {
			regionOfRun[i] = regionOfRun[p]
		}
	}
	return regionOfRun, count
}
