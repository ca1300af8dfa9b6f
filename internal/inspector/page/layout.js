// The graph is laid out in layers, each step below all its prerequisites. A layer that is wider than the
// page wraps, so that a plan of any size is read at full size and scrolls one way.

const nodeHeight = 74, widest = 250, narrowest = 184;
const columnGap = 22, wrapGap = 14, layerGap = 42, margin = 24, bandPadding = 10;

// inOrder returns the steps with prerequisites first.
function inOrder(plan) {
  const waits = new Map(plan.steps.map(step => [step.id, step.depends_on.length]));
  const order = plan.steps.filter(step => step.depends_on.length === 0);
  for (const step of order) {
    for (const id of plan.dependents.get(step.id)) {
      waits.set(id, waits.get(id) - 1);
      if (waits.get(id) === 0) order.push(plan.byId.get(id));
    }
  }
  return order;
}

// analyse finds the layers, and for each step the prerequisites that no other one implies.
function analyse(plan) {
  const bit = new Map(plan.steps.map((step, i) => [step.id, 1n << BigInt(i)]));
  const depth = new Map(), ancestors = new Map(), nearest = new Map();
  for (const step of inOrder(plan)) {
    const implied = step.depends_on.reduce((all, id) => all | ancestors.get(id), 0n);
    const kept = step.depends_on.filter(id => !(implied & bit.get(id)));
    nearest.set(step.id, kept);
    ancestors.set(step.id, kept.reduce((all, id) => all | bit.get(id), implied));
    depth.set(step.id, kept.reduce((most, id) => Math.max(most, depth.get(id) + 1), 0));
  }
  const layers = [];
  for (const step of plan.steps) (layers[depth.get(step.id)] ??= []).push(step);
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

// layOut gives each step a node whose x is its middle and whose y is its top.
export function layOut(plan, width) {
  const { layers, nearest } = analyse(plan);
  const room = width - 2 * margin + columnGap;
  const columns = Math.max(1, Math.min(Math.floor(room / (narrowest + columnGap)), Math.max(...layers.map(layer => layer.length))));
  const nodeWidth = Math.min(widest, Math.floor(room / columns) - columnGap), pitch = nodeWidth + columnGap;
  const least = margin + nodeWidth / 2, most = width - least;
  const nodes = new Map(), rows = [], bands = [];
  let y = margin;
  for (const layer of layers) {
    const wishes = layer.map(step => {
      const above = nearest.get(step.id).map(id => nodes.get(id).x);
      const mean = above.length ? above.reduce((a, b) => a + b) / above.length : width / 2;
      return { step, x: layer.length === 1 && above.length > 1 ? (mean + width / 2) / 2 : mean }; // a join leans to the middle
    });
    const wraps = layer.length > columns, top = y;
    for (let start = 0; start < wishes.length; start += columns) {
      const row = wishes.slice(start, start + columns).sort((a, b) => a.x - b.x);
      const gridStart = width / 2 - (columns - 1) * pitch / 2;
      const xs = wraps ? row.map((_, i) => Math.round(gridStart + i * pitch)) : spread(row.map(wish => wish.x), pitch, least, most);
      rows.push(row.map(({ step }, i) => ({ step, x: xs[i], y, row: rows.length })));
      for (const node of rows.at(-1)) nodes.set(node.step.id, node);
      y += nodeHeight + wrapGap;
    }
    if (wraps) bands.push({ y: top - bandPadding, height: y - wrapGap - top + 2 * bandPadding });
    y += layerGap - wrapGap;
  }
  return { nodes, rows, bands, nearest, width, height: y - layerGap + margin, nodeWidth, nodeHeight };
}

// route is the SVG path of an edge, arrowhead included. It passes between the nodes of the rows that it crosses.
export function route({ nodes, rows, nodeWidth }, fromId, toId) {
  const from = nodes.get(fromId), to = nodes.get(toId), reach = (nodeWidth + columnGap) / 2, head = 5;
  let x = from.x, path = `M${x} ${from.y + nodeHeight}`;
  const turn = (row, next, end = rows[row][0].y) => {
    const start = rows[row - 1][0].y + nodeHeight, middle = (start + end) / 2;
    path += `V${start}C${x} ${middle} ${next} ${middle} ${next} ${end}`;
    x = next;
  };
  for (let row = from.row + 1; row < to.row; row++) {
    const obstacle = rows[row].find(node => Math.abs(node.x - x) < reach - 2);
    if (!obstacle) continue;
    const centred = Math.abs(obstacle.x - x) < reach / 2;
    turn(row, obstacle.x + ((centred ? to.x : x) < obstacle.x ? -reach : reach));
  }
  turn(to.row, to.x, to.y - head - 2);
  return `${path}V${to.y - 1}m-4 -${head}l4 ${head}l4 -${head}`;
}
