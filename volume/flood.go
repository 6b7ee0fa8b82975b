package volume

// Neighbours calls visit with the offset of each voxel that shares a face with the one at offset.
func (g *Grid) Neighbours(offset int, visit func(offset int)) {
	v := g.VoxelAt(offset)
	for axis, stride := range g.Strides() {
		if v[axis] > 0 {
			visit(offset - stride)
		}
		if v[axis] < g.Size[axis]-1 {
			visit(offset + stride)
		}
	}
}

// Flood returns the offsets of the region that grows from seed across faces. It asks claim about
// each voxel that it reaches, seed included; claim must accept a voxel at most once.
func (g *Grid) Flood(seed int, claim func(offset int) bool) []int {
	var region []int
	visit := func(offset int) {
		if claim(offset) {
			region = append(region, offset)
		}
	}
	visit(seed)
	for next := 0; next < len(region); next++ { //nolint:intrange // the region grows
		g.Neighbours(region[next], visit)
	}
	return region
}
