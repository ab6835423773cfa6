// The keyboard on the timeline.

function bindKeys(timeline) {
  const { model, view } = timeline;
  const pan = (share) => timeline.show(view.from + share * timeline.span, timeline.span);
  const follow = (row) => row !== undefined && row !== NONE && timeline.follow(row);
  const program = () => model.programOf(model.trackOf(view.selected));
  const now = () =>
    view.selected === NONE
      ? (view.from + view.to) / 2
      : clamp(model.middle(view.selected), view.from, view.to);

  // To the next track that has any row and passes a test, at the same cycle.
  function changeTrack(direction, fits = () => true) {
    const here = model.trackOf(view.selected);
    const tracks = direction > 0 ? view.tracks : view.tracks.toReversed();
    const beyond = tracks.slice(tracks.indexOf(here) + 1).filter((track) => fits(track, here));
    follow(beyond.map((track) => model.nearest(track, now())).find((row) => row !== NONE));
  }

  const changeCore = (direction) =>
    changeTrack(direction, (track, here) => track.core !== here.core && track.pipe === here.pipe);

  function walkPath(direction) {
    const { row, end } = model.path;
    let step = direction > 0 ? row.lastIndexOf(view.selected) : row.indexOf(view.selected);
    step = step === NONE ? firstAbove(end, now(), 0, end.length - 1) : step + direction;
    follow(row[step]);
  }

  function selectAny() {
    const tracks = view.tracks.toSorted((a, b) => timeline.isInSight(b) - timeline.isInSight(a));
    follow(tracks.map((track) => model.nearest(track, view.from)).find((row) => row !== NONE));
  }

  const onSelection = {
    arrowleft: () => follow(program()[program().indexOf(view.selected) - 1]),
    arrowright: () => follow(program()[program().indexOf(view.selected) + 1]),
    arrowup: () => changeTrack(-1),
    arrowdown: () => changeTrack(1),
    pageup: () => changeCore(-1),
    pagedown: () => changeCore(1),
    home: () => follow(program()[0]),
    end: () => follow(program().at(-1)),
    f: () => follow([model.rows.waker[view.selected], ...view.waiters].find((row) => row !== NONE)),
    enter: () => goToSource(model.location(view.selected)),
  };
  const onView = {
    w: () => timeline.zoom(ZOOM_STEP),
    s: () => timeline.zoom(1 / ZOOM_STEP),
    a: () => pan(-0.2),
    d: () => pan(0.2),
    0: () => timeline.fit(),
    "[": () => walkPath(-1),
    "]": () => walkPath(1),
    escape: () => {
      timeline.light(null);
      timeline.select(NONE);
    },
  };

  // Keys also work from the toolbar's buttons and the selection's links, apart from their own.
  byId("timeline-card").onkeydown = (event) => {
    const { target, ctrlKey, metaKey, altKey } = event;
    const key = { "+": "w", "=": "w", "-": "s" }[event.key] ?? event.key.toLowerCase();
    const isOwn = target.matches("select") || (key === "enter" && target !== timeline.canvas);
    const action =
      onView[key] ?? (onSelection[key] && view.selected === NONE ? selectAny : onSelection[key]);
    if (!action || isOwn || ctrlKey || metaKey || altKey) return;
    event.preventDefault();
    timeline.canvas.focus({ preventScroll: true });
    action();
  };
}
