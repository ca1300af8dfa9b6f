package pddltest

// barman has 3 to 22 drinks.
func barman(w *writer, size int) {
	spirits, mixes := w.declare(3+size/6, "spirit", "spirit"), w.declare(size+2, "mix", "mix")
	glasses := w.declare(len(mixes)+1, "glass", "glass")
	for _, hand := range w.declare(2, "hand", "hand") {
		w.state("idle", hand)
	}
	for _, vessel := range append(glasses, "shaker") {
		w.state("down", vessel)
		w.state("empty", vessel)
		w.state("washed", vessel)
	}
	w.state("filled-to dry")
	w.state("below dry half")
	w.state("below half full")
	for i, mix := range mixes {
		two := w.Perm(len(spirits))
		w.state("recipe", mix, spirits[two[0]], spirits[two[1]])
		w.want("has", glasses[i], mix)
	}
}

// blocksworld has 6 to 44 blocks, in random towers before and after.
func blocksworld(w *writer, size int) {
	blocks := w.declare(4+2*size, "b", "object")
	towers := func(say func(...string)) (tops []string) {
		for _, i := range w.Perm(len(blocks)) {
			if at := w.IntN(len(tops) + 1); at == len(tops) {
				say("on-table", blocks[i])
				tops = append(tops, blocks[i])
			} else {
				say("on", blocks[i], tops[at])
				tops[at] = blocks[i]
			}
		}
		return tops
	}
	w.state("arm-free")
	for _, top := range towers(w.state) {
		w.state("clear", top)
	}
	towers(w.want)
}

// floortile has a chequered floor of 3 by 3 to 8 by 7 tiles, and a spare row to end on.
func floortile(w *writer, size int) {
	rows, width := 3+size/4, 3+size/5
	tiles, colours := w.declare((rows+1)*width, "t", "tile"), w.declare(2, "colour", "colour")
	robots := w.declare(2+size/12, "robot", "robot")
	w.grid(tiles, width)
	for i, at := range w.Perm(len(tiles)) {
		if i < len(robots) {
			w.state("stands", robots[i], tiles[at])
			w.state("loaded", robots[i], colours[i%2])
		} else {
			w.state("bare", tiles[at])
		}
	}
	for i := width; i < len(tiles); i++ {
		w.stateBothWays("in-line", tiles[i], tiles[i-width])
		w.want("coloured", tiles[i], colours[(i/width+i%width)%2])
	}
}

// grippers has 4 to 80 balls.
func grippers(w *writer, size int) {
	rooms, robots := w.declare(2+size/2, "room", "room"), w.declare(1+size/5, "robot", "robot")
	for i, gripper := range w.declare(2*len(robots), "gripper", "gripper") {
		w.state("part-of", gripper, robots[i/2])
		w.state("idle", gripper)
	}
	for _, robot := range robots {
		w.state("in", robot, w.pick(rooms))
	}
	for _, ball := range w.declare(4*size, "ball", "ball") {
		w.state("in", ball, w.pick(rooms))
		w.want("in", ball, w.pick(rooms))
	}
}

// storage has 1 to 20 crates, for a depot with one door and twice as many bays.
func storage(w *writer, size int) {
	width := 2 + size/5
	bays, yard := w.declare(2*size+2, "bay", "bay"), w.declare(1, "yard", "yard")[0]
	buildings, hoists := w.declare(2, "building", "building"), w.declare(1+size/7, "hoist", "hoist")
	w.grid(bays, width)
	w.stateBothWays("beside", yard, bays[width/2])
	for i, at := range w.Perm(len(bays)) {
		w.state("inside", bays[at], buildings[0])
		if i < len(hoists) {
			w.state("at", hoists[i], bays[at])
			w.state("ready", hoists[i])
		} else {
			w.state("vacant", bays[at])
		}
	}
	docks := w.declare(size, "dock", "bay")
	for i, crate := range w.declare(size, "crate", "crate") {
		w.stateBothWays("beside", yard, docks[i])
		w.state("inside", docks[i], buildings[1])
		w.state("inside", crate, buildings[1])
		w.state("rests", crate, docks[i])
		w.want("inside", crate, buildings[0])
	}
}

// termes has 1 to 4 towers, up to 2 to 5 bricks high. They stand in the far
// row, and the two rows before it leave room for a ramp to each.
func termes(w *writer, size int) {
	const width = 4
	height, towers := 2+(size-1)/5, 1+(size-1)%5*3/4
	cells, levels := w.declare(3*width, "c", "cell"), w.declare(height+1, "l", "level")
	w.grid(cells, width)
	w.state("quarry", cells[1])
	w.state("robot-on", cells[1])
	for i, level := range levels {
		w.state("near", level, level)
		if i > 0 {
			w.state("above", level, levels[i-1])
			w.stateBothWays("near", level, levels[i-1])
		}
	}
	tops := make([]int, len(cells))
	for i, column := range w.Perm(width)[:towers] {
		tops[2*width+column] = max(2, height-i*w.IntN(2))
	}
	for i, cell := range cells {
		w.state("top", cell, levels[0])
		w.want("top", cell, levels[tops[i]])
	}
	w.want("not (laden)")
}

// tyreworld has 1 to 30 flat wheels.
func tyreworld(w *writer, size int) {
	count := size * 3 / 2
	nuts, flats := w.declare(count, "nut", "nut"), w.declare(count, "flat", "wheel")
	spares := w.declare(count, "spare", "wheel")
	for _, tool := range []string{"spanner", "jack", "pump"} {
		w.state("stowed", tool)
		w.want("stowed", tool)
	}
	for i, hub := range w.declare(count, "hub", "hub") {
		w.state("bolted", hub)
		w.state("tight", nuts[i], hub)
		w.state("fitted", flats[i], hub)
		w.state("stowed", spares[i])
		w.state("sound", spares[i])
		w.want("tight", nuts[i], hub)
		w.want("fitted", spares[i], hub)
		w.want("firm", spares[i])
		w.want("stowed", flats[i])
	}
	w.want("not (boot-open)")
}
