// The graph is laid out in layers, each step below all its prerequisites. A layer that is wider than the
// page wraps inside a frame, so that a plan of any size is read at full size and scrolls one way. What an unfolded
// parent or section holds is in a band of its own, across the page.

const nodeHeight = 74, widest = 250, narrowest = 184;
const columnGap = 22, wrapGap = 18, layerGap = 42, top = 24, margin = 32, framePadding = 12, frameHeading = 34, bandHeading = 40, bandPadding = 20;

const bandOf = step => step?.bands.at(-1);

// inLayers puts each step in a layer below its prerequisites. A layer is of one band, and a band's layers stay
// together unless a step in it waits for one outside that waits for it in turn.
function inLayers(plan) {
  const position = new Map(plan.steps.map((step, i) => [step, i])), placed = new Set(), layers = [];
  const canFinish = band => plan.steps.every(step => !step.bands.includes(band) ||
    step.depends_on.every(id => placed.has(id) || plan.byId.get(id).bands.includes(band)));
  for (let ready = plan.steps.filter(step => step.depends_on.length === 0); ready.length > 0;) {
    const last = layers.at(-1)?.[0].bands ?? [];
    const near = last.map(band => ready.filter(step => step.bands.includes(band))).findLast(steps => steps.length) ?? ready;
    const bands = [...new Set(near.map(bandOf))], named = bands.filter(Boolean);
    const band = named.find(band => band === last.at(-1)) ?? named.find(canFinish) ?? (named.length === bands.length ? named[0] : undefined);
    const layer = ready.filter(step => bandOf(step) === band);
    layers.push(layer);
    for (const step of layer) placed.add(step.id);
    const freed = [...new Set(layer.flatMap(step => plan.dependents.get(step.id)))].map(id => plan.byId.get(id))
      .filter(step => step.depends_on.every(id => placed.has(id)));
    ready = [...ready.filter(step => !placed.has(step.id)), ...freed].sort((a, b) => position.get(a) - position.get(b));
  }
  return layers;
}

// analyse finds the layers, and for each step the prerequisites that no other one implies.
function analyse(plan) {
  const bit = new Map(plan.steps.map((step, i) => [step.id, 1n << BigInt(i)]));
  const layers = inLayers(plan), ancestors = new Map(), nearest = new Map();
  for (const step of layers.flat()) {
    const implied = step.depends_on.reduce((all, id) => all | ancestors.get(id), 0n);
    const kept = step.depends_on.filter(id => !(implied & bit.get(id)));
    nearest.set(step.id, kept);
    ancestors.set(step.id, kept.reduce((all, id) => all | bit.get(id), implied));
  }
  return { layers, nearest };
}

// spread moves sorted positions as little as it can, to keep them a pitch apart and between two bounds.
function spread(wishes, pitch, least, most) {
  const groups = [];
  wishes.forEach((wish, i) => {
    const group = { sum: wish - i * pitch, size: 1 };
    while (groups.length && groups.at(-1).sum / groups.at(-1).size > group.sum / group.size) {
      const previous = groups.pop();
      group.sum += previous.sum;
      group.size += previous.size;
    }
    groups.push(group);
  });
  const last = most - (wishes.length - 1) * pitch;
  return groups.flatMap(({ sum, size }) => Array(size).fill(Math.max(least, Math.min(last, sum / size))))
    .map((start, i) => Math.round(start + i * pitch));
}

// layOut places boxes, each with its middle at x and its top at y. Rows hold the steps' nodes. Tiers hold
// the same, but for a wrapped layer only the frame round it. A box's level is its place among either.
export function layOut(plan, width) {
  const { layers, nearest } = analyse(plan);
  const room = width - 2 * margin + columnGap;
  const columns = Math.max(1, Math.min(Math.floor(room / (narrowest + columnGap)), Math.max(...layers.map(layer => layer.length))));
  const nodeWidth = Math.min(widest, Math.floor(room / columns) - columnGap), pitch = nodeWidth + columnGap;
  const middle = width / 2, least = margin + nodeWidth / 2;
  const nodes = new Map(), outermost = new Map(), rows = [], tiers = [], bands = [];
  let y = top;

  function addRow(placed) {
    const row = placed.map(({ step, x }) => ({ step, x, y, width: nodeWidth, height: nodeHeight, level: rows.length }));
    for (const node of row) nodes.set(node.step.id, node);
    rows.push(row);
    y += nodeHeight;
    return row;
  }

  function addLayer(layer) {
    const wishes = layer.map(step => {
      const above = nearest.get(step.id).map(id => outermost.get(id).x);
      const mean = above.length ? above.reduce((a, b) => a + b) / above.length : middle;
      return { step, x: layer.length === 1 && above.length > 1 ? (mean + middle) / 2 : mean }; // a join leans to the middle
    }).sort((a, b) => a.x - b.x);
    const xs = spread(wishes.map(wish => wish.x), pitch, least, width - least);
    const boxes = addRow(wishes.map(({ step }, i) => ({ step, x: xs[i] }))).map(node => ({ ...node, level: tiers.length }));
    for (const box of boxes) outermost.set(box.step.id, box);
    return boxes;
  }

  function addWrappedLayer(layer) {
    const frame = { x: middle, y, width: columns * pitch - columnGap + 2 * framePadding, level: tiers.length, size: layer.length };
    y += frameHeading;
    for (let start = 0; start < layer.length; start += columns) {
      addRow(layer.slice(start, start + columns).map((step, i) => ({ step, x: Math.round(middle + (i - (columns - 1) / 2) * pitch) })));
      y += start + columns < layer.length ? wrapGap : framePadding;
    }
    frame.height = y - frame.y;
    for (const step of layer) outermost.set(step.id, frame);
    return [frame];
  }

  layers.forEach((layer, i) => {
    const band = bandOf(layer[0]);
    if (band && band !== bandOf(layers[i - 1]?.[0])) {
      bands.push({ path: layer[0].bands, x: middle, y, width: width - margin / 2 });
      y += bandHeading;
    }
    tiers.push(layer.length > columns ? addWrappedLayer(layer) : addLayer(layer));
    const endsBand = band && band !== bandOf(layers[i + 1]?.[0]);
    if (endsBand) bands.at(-1).height = y + bandPadding - bands.at(-1).y;
    y += layerGap + (endsBand && !bandOf(layers[i + 1]?.[0]) ? bandPadding / 2 : 0);
  });
  return { nodes, rows, outermost, tiers, bands, nearest, width, height: y };
}

// route is the SVG path of an edge, arrowhead included. It passes between the boxes of the levels that it crosses.
export function route(levels, from, to) {
  const head = 5, reach = box => (box.width + columnGap) / 2;
  let x = from.x, path = `M${x} ${from.y + from.height}`;
  const turn = (level, next, end = levels[level][0].y) => {
    const [above] = levels[level - 1], start = above.y + above.height, middle = (start + end) / 2;
    path += `V${start}C${x} ${middle} ${next} ${middle} ${next} ${end}`;
    x = next;
  };
  for (let level = from.level + 1; level < to.level; level++) {
    const obstacle = levels[level].find(box => Math.abs(box.x - x) < reach(box) - 2);
    if (!obstacle) continue;
    const headOn = Math.abs(obstacle.x - x) < reach(obstacle) / 2;
    turn(level, obstacle.x + reach(obstacle) * ((headOn ? to.x : x) < obstacle.x ? -1 : 1));
  }
  turn(to.level, to.x, to.y - head - 2);
  return `${path}V${to.y - 1}m-4 -${head}l4 ${head}l4 -${head}`;
}
