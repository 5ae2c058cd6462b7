// Works out, from a block's footprints, which rank touches which bytes and what
// must therefore be sent. A set is a sorted list of disjoint [from, to) pairs.
"use strict";

const MOST_STEPS = 2e6;

class TooLarge extends Error {}

const OPERATORS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => Math.trunc(a / b),
  "%": (a, b) => a % b,
  "<<": (a, b) => a * 2 ** b,
  ">>": (a, b) => Math.floor(a / 2 ** b),
  "&": (a, b) => Number(BigInt(a) & BigInt(b)),
  "|": (a, b) => Number(BigInt(a) | BigInt(b)),
  "^": (a, b) => Number(BigInt(a) ^ BigInt(b)),
  "<": (a, b) => +(a < b),
  "<=": (a, b) => +(a <= b),
  ">": (a, b) => +(a > b),
  ">=": (a, b) => +(a >= b),
  "==": (a, b) => +(a === b),
  "!=": (a, b) => +(a !== b),
  "&&": (a, b) => +(a !== 0 && b !== 0),
  "||": (a, b) => +(a !== 0 || b !== 0),
  "?": (a, b, c) => (a ? b : c),
  wrap: (a, bits, signed) =>
    bits === 64 ? a : Number((signed ? BigInt.asIntN : BigInt.asUintN)(bits, BigInt(a))),
};

// NaN stands for a value that only the running program knows.
function evaluate(term, scope) {
  if (!Array.isArray(term)) return Number(term ?? NaN);
  const [operator, ...operands] = term;
  if (operator === "parameter" || operator === "index") return scope.get(operands[0]) ?? NaN;
  const values = operands.map((operand) => evaluate(operand, scope));
  return values.every(Number.isFinite) ? OPERATORS[operator](...values) : NaN;
}

function mentions(term, id) {
  return Array.isArray(term) && (term[0] === "index" ? term[1] === id : term.some((t) => mentions(t, id)));
}

function unite(spans) {
  const set = [];
  for (const [from, to] of spans.filter(([a, b]) => a < b).sort((a, b) => a[0] - b[0])) {
    const last = set[set.length - 1];
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else set.push([from, to]);
  }
  return set;
}

function intersect(one, other) {
  const set = [];
  for (let a = 0, b = 0; a < one.length && b < other.length; one[a][1] < other[b][1] ? a++ : b++) {
    const span = [Math.max(one[a][0], other[b][0]), Math.min(one[a][1], other[b][1])];
    if (span[0] < span[1]) set.push(span);
  }
  return set;
}

function subtract(one, other) {
  const ends = [-Infinity, ...other.flat(), Infinity];
  return intersect(one, Array.from({ length: other.length + 1 }, (_, n) => ends.slice(2 * n, 2 * n + 2)));
}

function measure(set) {
  return set.reduce((sum, [from, to]) => sum + to - from, 0);
}

function rangeOf(loop, scope) {
  const [first, last, step] = [loop.first, loop.last, loop.step].map((term) => evaluate(term, scope));
  return { first, step, count: Math.max(0, Math.floor((last - first) / step) + 1) };
}

const modulo = (a, b) => ((a % b) + b) % b;

// Each schedule gives the rank and size of the chunk that starts at iteration
// `from`, as the runtime does. Dynamic chunks are taken to last equally long.
function chunker(schedule, { first, step, count }, ranks, [given, least = 1]) {
  if (schedule === "BLK")
    return (turn) => {
      const rank = step > 0 ? turn : ranks - 1 - turn;
      return [rank, Math.floor(count / ranks) + (rank < count % ranks)];
    };
  if (schedule === "CYC")
    return (_, from) => {
      const chunk = Math.min(given ?? 1, count);
      const key = Math.floor((first + from * step) / Math.abs(step));
      return [modulo(Math.floor(key / chunk), ranks), step > 0 ? chunk - modulo(key, chunk) : modulo(key, chunk) + 1];
    };
  const opening = given ?? Math.ceil(count / (2 * ranks));
  const shrink = Math.floor((opening - least) / Math.max(1, Math.ceil((2 * count) / (opening + least)) - 1));
  let batch;
  return (turn, from) => {
    if (turn % ranks === 0) batch = Math.max(1, Math.round((count - from) / (2 * ranks)));
    const sizes = { GSS: Math.ceil((count - from) / ranks), FSS: batch, TSS: Math.max(least, opening - turn * shrink) };
    return [turn % ranks, sizes[schedule] ?? given ?? 1];
  };
}

// The chunks of a loop, as {rank, from, to} in iteration numbers.
function partitionRange(schedule, range, ranks, chunkSizes) {
  const next = chunker(schedule, range, ranks, chunkSizes);
  const chunks = [];
  for (let turn = 0, from = 0; from < range.count; turn++) {
    if (turn > MOST_STEPS) throw new TooLarge();
    const [rank, size] = next(turn, from);
    const to = Math.min(range.count, from + size);
    if (to > from) chunks.push({ rank, from, to });
    from = to;
  }
  return chunks;
}

// Adds the bytes that an access touches while the distributed index runs over `own`.
// Says whether they could be worked out.
function sweep(access, splitId, own, scope, spans, budget) {
  const loops = [{ id: splitId }, ...access.loops];
  const isTested = (level) =>
    mentions(access.conditions, loops[level].id) ||
    loops.slice(level + 1).some((inner) => mentions([inner.first, inner.last, inner.step], loops[level].id));
  const isUsed = loops.map(({ id }, level) => isTested(level) || mentions([access.offset, access.size], id));
  const innermost = isUsed.lastIndexOf(true);
  const offsetAt = (level, { first, step }, turn) =>
    evaluate(access.offset, scope.set(loops[level].id, first + turn * step));
  let known = true;

  function visit(level, turns) {
    if (--budget.left < 0) throw new TooLarge();
    if (level === loops.length) {
      if (access.conditions.some((condition) => evaluate(condition, scope) === 0)) return;
      const [from, size] = [access.offset, access.size].map((term) => evaluate(term, scope));
      known &&= Number.isFinite(from + size);
      if (known) spans.push([from + Math.min(0, turns) * size, from + (1 + Math.max(0, turns)) * size]);
      return;
    }
    const range = level === 0 ? own : rangeOf(loops[level], scope);
    if (range.count === 0) return;
    if (!isUsed[level] || !Number.isFinite(range.count)) {
      scope.delete(loops[level].id);
      return visit(level + 1, turns);
    }
    // Turns that lie side by side make one span.
    if (level === innermost && !isTested(level) && range.count > 2) {
      const [last, second, start] = [range.count - 1, 1, 0].map((turn) => offsetAt(level, range, turn));
      const stride = second - start;
      if (Math.abs(stride) === evaluate(access.size, scope) && last === start + stride * (range.count - 1))
        return visit(level + 1, Math.sign(stride) * (range.count - 1));
    }
    for (let turn = 0; turn < range.count && known; turn++) {
      scope.set(loops[level].id, range.first + turn * range.step);
      visit(level + 1, 0);
    }
  }
  visit(0, 0);
  return known;
}

// The bytes from one row to the next, for an array indexed as a[i * n + j].
function guessRow(access, splitId, scope) {
  const ids = [splitId, ...access.loops.map(({ id }) => id)];
  const at = (moved) =>
    evaluate(access.offset, new Map([...scope, ...ids.map((id) => [id, id === moved ? 2 : 1])]));
  const strides = ids.map((id) => Math.abs(at(id) - at(null))).filter((stride) => stride > 0);
  return strides.length > 1 ? Math.max(...strides) : 0;
}

// One execution of a parallel loop: its chunks, and each array's sets by rank.
function execute(loop, schedule, chunkSizes, ranks, scope) {
  const range = rangeOf(loop.range, scope);
  if (!Number.isFinite(range.count)) return null;
  const chunks = partitionRange(schedule, range, ranks, chunkSizes);
  const arrays = new Map();
  const budget = { left: MOST_STEPS };
  const byRank = () => Array.from({ length: ranks }, () => []);
  for (const access of loop.accesses.filter((each) => !each.private)) {
    if (!arrays.has(access.array))
      arrays.set(access.array, { read: byRank(), written: byRank(), needed: byRank(), row: 0, known: true });
    const array = arrays.get(access.array);
    array.known &&= "offset" in access;
    if (!array.known) continue;
    array.element = access.element;
    array.whole = evaluate(access.whole, scope);
    array.row = evaluate(access.row, scope) || Math.max(array.row, guessRow(access, loop.range.id, scope));
    const isCommon = !mentions([access.offset, access.conditions, access.loops.map(Object.values)], loop.range.id);
    const spans = byRank();
    for (const { rank, from, to } of isCommon ? chunks.slice(0, ranks) : chunks) {
      const own = { first: range.first + from * range.step, step: range.step, count: to - from };
      if (sweep(access, loop.range.id, own, scope, spans[rank], budget)) continue;
      array.known &&= !access.writes && array.whole > 0;
      spans[rank] = [[0, array.whole]];
    }
    const uses = { read: access.reads, written: access.writes, needed: access.reads || !access.certain };
    for (const use of Object.keys(uses).filter((name) => uses[name]))
      array[use] = array[use].map((set, rank) => unite(set.concat(spans[rank])));
  }
  return { range, chunks, arrays };
}

// Sends each rank what it needs and lacks, from the rank that last wrote it.
// `residency` has, for each array, the bytes that each rank wrote last and holds.
function transfer(execution, residency, ranks) {
  const messages = [];
  for (const [name, array] of execution.arrays) {
    if (!array.known) continue;
    const atRoot = () => Array.from({ length: ranks }, (_, rank) => (rank ? [] : [[-Infinity, Infinity]]));
    if (!residency.has(name)) residency.set(name, { owned: atRoot(), held: atRoot() });
    const { owned, held } = residency.get(name);
    array.needed.forEach((needed, to) => {
      const missing = subtract(needed, held[to]);
      owned.forEach((set, from) => {
        const bytes = measure(intersect(missing, set));
        if (bytes > 0) messages.push({ from, to, name, bytes, elements: Math.ceil(bytes / array.element) });
      });
      held[to] = unite(held[to].concat(missing));
    });
    const changed = unite(array.written.flat());
    for (const sets of [owned, held])
      sets.forEach((set, rank) => (sets[rank] = unite(subtract(set, changed).concat(array.written[rank]))));
  }
  return messages;
}

// For each parallel loop of a block: an execution, with the messages of its first
// run and, if it repeats, of its next. Null where that cannot be worked out.
function simulate(footprints, schedule, ranks, values) {
  const residency = new Map();
  const chunkSizes = footprints.chunks.map((text) => Math.max(1, Number(text) || values.get(text)));
  const pass = (steps) => {
    const scope = new Map(footprints.parameters.map(({ name, step }) => [name, values.get(name) + steps * step]));
    return footprints.loops.map((loop) => {
      const execution = steps && !loop.repeats ? null : execute(loop, schedule, chunkSizes, ranks, scope);
      return execution && { ...execution, messages: transfer(execution, residency, ranks) };
    });
  };
  const first = pass(0);
  for (const [to, from] of footprints.copies)
    if (residency.has(from)) residency.set(to, residency.get(from));
    else residency.delete(to);
  return pass(1).map((next, n) => first[n] && { ...first[n], next: next?.messages });
}
