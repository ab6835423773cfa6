// The timeline's data. A row is an index into the columns.

const FOR_EVER = 0.4; // the share of the view that may lie past the end of a run that hangs
const LONGEST_BURST = 2000; // rows of one series that are searched for the rest of a call

async function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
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

  constructor({ tracks, bounds, ops, unfinished }, rows, path) {
    Object.assign(this, { bounds, ops, rows, path, count: rows.end.length });
    // Each series is a range of rows in order of time.
    this.tracks = tracks.map(([core, pipe], index) => {
      const [work, waits, sets] = [0, 1, 2].map((k) =>
        bounds.slice(3 * index + k, 3 * index + k + 2),
      );
      return { core, pipe, work, waits, sets, series: [work, waits, sets] };
    });
    // Instructions overlap in a pipe. Each is drawn from where the one before it ends.
    this.begin = rows.end.map((end, row) => end - rows.own[row]);
    this.start = rows.end.map((end, row) => end - rows.duration[row]);
    this.issued = this.start.map((start, row) => start - rows.queued[row]);
    this.ownBefore = new Float64Array(this.count + 1);
    rows.own.forEach((own, row) => (this.ownBefore[row + 1] = this.ownBefore[row] + own));
    // The rows that never completed: each a stuck "wait", a "set" behind one, or a "fault".
    this.unfinished = new Map(unfinished);
    this.stuck = unfinished.filter(([, { kind }]) => kind === "wait").map(([row]) => row);
  }

  // Stuck waits run to the edge of the view at any zoom, and unreached sets lie along them.
  stretch(span) {
    for (const [row, each] of this.unfinished) {
      each.time = report.cycles + FOR_EVER * span * (0.5 + each.slot / 11.5);
      if (each.kind === "wait") this.rows.end[row] = report.cycles + FOR_EVER * span;
      if (each.kind === "set") this.rows.end[row] = this.begin[row] = this.start[row] = each.time;
    }
  }

  trackOf(row) {
    return this.tracks[Math.floor((firstAbove(this.bounds, row, 0, this.bounds.length) - 1) / 3)];
  }

  name(row) {
    return this.ops[this.rows.op[row]][0];
  }

  location(row) {
    return report.sites[this.rows.site[row]];
  }

  middle(row) {
    return (this.begin[row] + this.rows.end[row]) / 2;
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

  // The row under a point of a track; `slack` helps to hit the narrow ones.
  rowAt(track, time, slack) {
    const attempts = [
      [track.work, 0],
      [track.sets, time > report.cycles ? 2 * slack : slack],
      [track.work, slack],
      [track.waits, slack],
    ];
    for (const [series, reach] of attempts) {
      const [first, last] = this.within(series, time - reach, time + reach);
      if (first < last) return first;
    }
    return NONE;
  }

  // The row of a track that is nearest to a cycle, or NONE if the track is empty.
  nearest(track, time) {
    const candidates = track.series.flatMap(([low, high]) => {
      const row = firstAbove(this.rows.end, time, low, high);
      return [row, row - 1].filter((each) => low <= each && each < high);
    });
    const distance = (row) => Math.max(this.begin[row] - time, time - this.rows.end[row], 0);
    return largest(candidates, (row) => -distance(row)) ?? NONE;
  }

  // A track's instructions, waits and sets, in the order of the program.
  programOf(track) {
    const [first, stop] = [track.work[0], track.sets[1]];
    return (track.program ??= new Int32Array(stop - first)
      .map((_, index) => first + index)
      .sort((a, b) => this.issued[a] - this.issued[b] || this.rows.end[a] - this.rows.end[b]));
  }

  // The waits that a row ends, or that it holds up for ever.
  waitersOf(row) {
    const waiters = [];
    for (let at = NONE; (at = this.rows.waker.indexOf(row, at + 1)) !== NONE;) waiters.push(at);
    return waiters;
  }

  // All that a row's line issued in a row with it: for a library call, its instructions.
  burstOf(row) {
    const { site } = this.rows;
    const tracks = this.tracks.filter(({ core }) => core === this.trackOf(row).core);
    const found = [];
    let [after, before] = [-Infinity, Infinity];
    for (const [low, high] of tracks.flatMap((track) => track.series)) {
      const split = firstAbove(this.issued, this.issued[row], low, high);
      let [left, right] = [split - 1, split];
      const goesOn = (at) => site[at] === site[row] && Math.abs(at - split) < LONGEST_BURST;
      while (left >= low && goesOn(left)) found.push(left--);
      while (right < high && goesOn(right)) found.push(right++);
      if (left >= low) after = Math.max(after, this.issued[left]);
      if (right < high) before = Math.min(before, this.issued[right]);
    }
    return found
      .filter((each) => after <= this.issued[each] && this.issued[each] < before)
      .sort((a, b) => this.issued[a] - this.issued[b]);
  }

  // Of the rows from some sites, one that is stuck, or else the longest on the critical path.
  longestOf(sites, name) {
    const { site, own } = this.rows;
    const fits = (row) => sites.has(site[row]) && (!name || this.name(row) === name);
    for (const candidates of [this.stuck, this.path.row, site.keys()]) {
      const longest = largest(candidates, (row) => (fits(row) ? own[row] : -Infinity));
      if (longest !== undefined) return longest;
    }
    return NONE;
  }
}
