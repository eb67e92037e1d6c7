// Mark what scrolls sideways, and on which side there is more.

function markScrolling(boxes) {
  // All are measured before any is marked, so that the page is laid out once.
  const sides = boxes.map(({ scrollLeft, scrollWidth, clientWidth }) =>
    present([scrollLeft > 2 && "left", scrollWidth - clientWidth - scrollLeft > 2 && "right"]),
  );
  boxes.forEach((box, n) => (box.dataset.more = sides[n].join(" ")));
}

const markAllScrolling = () => markScrolling([...document.querySelectorAll(".scrolls")].filter((box) => box.checkVisibility()));

function watchScrolling() {
  addEventListener("scroll", ({ target }) => target.matches?.(".scrolls") && markScrolling([target]), true);
  // Any of these can bring something wide into sight.
  const markSoon = () => requestAnimationFrame(markAllScrolling);
  for (const event of ["toggle", "load", "click"]) document.addEventListener(event, markSoon, true);
  addEventListener("resize", markSoon);
}
