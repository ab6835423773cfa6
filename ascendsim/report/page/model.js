// The timeline's data. A row is an index into the columns.

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const values = new Float64Array(await new Response(inflated).arrayBuffer());
  for (let i = 1; i < values.length; i++) values[i] += values[i - 1];
  return values;
}

async function unpackAll(columns) {
  const unpacking = Object.entries(columns).map(async ([name, text]) => [name, await unpack(text)]);
  return Object.fromEntries(await Promise.all(unpacking));
}

class Model {
  static async load(timeline) {
    return new Model(timeline, await unpackAll(timeline.rows), await unpackAll(timeline.path));
  }

  constructor({ lanes, bounds, ops, sites }, rows, path) {
    Object.assign(this, { bounds, ops, sites, rows, path, count: rows.end.length });
    // Each series is a range of rows in order of time.
    this.lanes = lanes.map(([core, pipe], index) => {
      const [work, waits, sets] = [0, 1, 2].map((k) =>
        bounds.slice(3 * index + k, 3 * index + k + 2),
      );
      return { core, pipe, work, waits, sets };
    });
    // Instructions overlap in a pipe. Each is drawn from where the one before it ends.
    this.begin = rows.end.map((end, row) => end - rows.own[row]);
    this.ownBefore = new Float64Array(this.count + 1);
    rows.own.forEach((own, row) => (this.ownBefore[row + 1] = this.ownBefore[row] + own));
  }

  laneOf(row) {
    return this.lanes[Math.floor(this.seriesIndex(row) / 3)];
  }

  seriesIndex(row) {
    return firstAbove(this.bounds, row, 0, this.bounds.length) - 1;
  }

  name(row) {
    return this.ops[this.rows.op[row]][0];
  }

  location(row) {
    return this.sites[this.rows.site[row]];
  }

  // The rows of a series that reach into a span of cycles.
  within([low, high], from, to) {
    const first = firstAbove(this.rows.end, from, low, high);
    return [first, firstAbove(this.begin, to, first, high)];
  }

  // The cycles that a series has filled by `time`, up to a constant.
  filledBy([low, high], time) {
    const row = firstAbove(this.rows.end, time, low, high);
    return this.ownBefore[row] + (row < high ? Math.max(0, time - this.begin[row]) : 0);
  }

  // The row under a point of a lane; `slack` helps to hit the narrow ones.
  rowAt(lane, time, slack) {
    const attempts = [
      [lane.work, 0],
      [lane.sets, slack],
      [lane.work, slack],
      [lane.waits, slack],
    ];
    for (const [series, reach] of attempts) {
      const [first, last] = this.within(series, time - reach, time + reach);
      if (first < last) return first;
    }
    return NONE;
  }

  // The longest instruction of a line, from the critical path if it has any there.
  longestOn(at) {
    const onLine = this.sites.map((site) => lineKey(site) === lineKey(at));
    const { site, own } = this.rows;
    for (const candidates of [this.path.row, site.keys()]) {
      let longest = NONE;
      for (const row of candidates) {
        if (onLine[site[row]] && (longest === NONE || own[row] > own[longest])) longest = row;
      }
      if (longest !== NONE) return longest;
    }
    return NONE;
  }
}
