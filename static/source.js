// The source editor: line numbers marked with their problems, links to a line, and a guard on unsaved text.

(() => {
  "use strict";

  const source = document.getElementById("source");
  const gutter = document.querySelector(".gutter");
  const lines = () => source.value.split("\n");

  function number() {
    const count = lines().length;
    while (gutter.childElementCount > count) gutter.lastChild.remove();
    for (let line = gutter.childElementCount + 1; line <= count; line++) {
      gutter.appendChild(document.createElement("div")).textContent = line;
    }
  }

  function mark() {
    for (const marked of gutter.querySelectorAll("[class]")) marked.removeAttribute("class");
    // Errors are listed first, and so are drawn last.
    for (const problem of [...document.querySelectorAll("#source-problems [data-line]")].reverse()) {
      gutter.children[problem.dataset.line - 1]?.setAttribute("class", problem.className);
    }
  }

  function goTo(hash) {
    const index = hash.match(/^#line-(\d+)$/)?.[1] - 1;
    if (!gutter.children[index]) return;
    const start = lines().slice(0, index).reduce((sum, line) => sum + line.length + 1, 0);
    source.focus();
    source.setSelectionRange(start, start + lines()[index].length);
    source.scrollTo(0, index * gutter.firstChild.offsetHeight - source.clientHeight / 3);
  }

  source.addEventListener("input", number);
  source.addEventListener("scroll", () => (gutter.scrollTop = source.scrollTop));
  document.addEventListener("htmx:afterSwap", mark);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#line-']");
    if (!link) return;
    event.preventDefault();
    goTo(link.hash);
  });

  let saving = false;
  source.form.addEventListener("submit", () => (saving = true));
  addEventListener("beforeunload", (event) => {
    const unsaved = source.value !== source.defaultValue || "unsaved" in source.form.dataset;
    if (unsaved && !saving) event.preventDefault();
  });

  number();
  mark();
  goTo(location.hash);
})();
