// The console's only script. Pages opt in with data attributes, so swapped-in markup needs no set-up.

(() => {
  "use strict";

  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const byId = (id) => document.getElementById(id);
  const on = (type, handler) => document.addEventListener(type, handler);
  const onClick = (selector, handler) =>
    on("click", (event) => {
      const element = event.target.closest(selector);
      if (element) handler(element, event);
    });
  const remember = (name, value) => {
    document.cookie = `${name}=${encodeURIComponent(value)}; path=/; max-age=31536000; samesite=lax`;
  };
  const isTyping = () =>
    document.activeElement.matches("textarea, select, input:not([type=checkbox], [type=radio])");

  // Theme and time.

  remember("tz", Intl.DateTimeFormat().resolvedOptions().timeZone);

  function showTheme() {
    for (const button of all("[data-set-theme]")) {
      button.ariaPressed = button.dataset.setTheme === document.documentElement.dataset.theme;
    }
  }
  onClick("[data-set-theme]", (button) => {
    document.documentElement.dataset.theme = button.dataset.setTheme;
    remember("theme", button.dataset.setTheme);
    showTheme();
  });
  showTheme();

  // The server's clock, as the ledger's times must not shift with a laptop's.
  const skew = Date.parse(document.documentElement.dataset.now) - Date.now();
  const UNITS = [["d", 86400], ["h", 3600], ["min", 60], ["s", 1]];
  setInterval(() => {
    if (!getSelection().isCollapsed) return;
    for (const time of all("time[data-relative]")) {
      const ahead = (Date.parse(time.dateTime) - Date.now() - skew) / 1000;
      if (ahead > -5 && ahead < 1) {
        time.textContent = "just now";
        continue;
      }
      const [unit, size] = UNITS.find(([, size]) => Math.abs(ahead) >= size);
      const span = `${Math.floor(Math.abs(ahead) / size)} ${unit}`;
      time.textContent = ahead > 0 ? `in ${span}` : `${span} ago`;
    }
  }, 15000);

  // Dialogs, copying and printing.

  function prepare() {
    for (const dialog of all("dialog[data-shown]")) {
      dialog.removeAttribute("data-shown");
      dialog.showModal();
      dialog.querySelector("[aria-invalid=true]")?.focus();
    }
    // Without this, a keyboard cannot scroll a wide table that holds no link.
    for (const region of all(".scroll")) if (region.scrollWidth > region.clientWidth) region.tabIndex = 0;
    showSelection();
  }
  onClick("[data-open]", (button) => byId(button.dataset.open).showModal());
  onClick("[data-close]", (button) => button.closest("dialog").close());
  on("close-dialog", () => all("dialog[open]").forEach((dialog) => dialog.close()));
  // One that was fetched is taken away when it closes, so that it stops asking for news.
  document.addEventListener("close", ({ target }) => target.matches("#modal dialog") && target.remove(), true);
  onClick("[data-fill]", (button) => {
    const field = byId(button.dataset.fill);
    // Words that were typed into a box of prose are added to, and never replaced.
    const typed = field.matches("textarea") ? field.value.trim() : "";
    field.value = typed.includes(button.textContent) ? typed : `${typed} ${button.textContent}`.trim();
    field.dispatchEvent(new Event("input", { bubbles: true }));
    field.focus();
  });
  onClick("[data-print]", () => print());
  onClick("[data-copy]", async (button) => {
    try {
      await navigator.clipboard.writeText(button.dataset.copy);
    } catch {
      return complain("The browser would not copy that. Select the text and copy it by hand.");
    }
    button.toggleAttribute("data-copied", true);
    setTimeout(() => button.removeAttribute("data-copied"), 1500);
  });

  // Forms.

  // A page that answers a form takes the form's own address, so that it can be reloaded and shared.
  if ("posted" in document.documentElement.dataset && document.referrer.startsWith(`${location.origin}/`)) {
    history.replaceState(null, "", document.referrer);
  }

  // Read when it is needed, since signing in on another tab changes it.
  const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1];

  // The server carries a form out only once, but the browser would drop the first answer for the second.
  let submittedAt = -Infinity;
  const isSubmitting = () => performance.now() - submittedAt < 5000;
  addEventListener("pageshow", () => (submittedAt = -Infinity));
  on("submit", (event) => {
    const { csrfmiddlewaretoken } = event.target.elements;
    if (event.defaultPrevented || !csrfmiddlewaretoken) return;
    if (isSubmitting()) return event.preventDefault();
    submittedAt = performance.now();
    csrfmiddlewaretoken.value = csrfToken() ?? csrfmiddlewaretoken.value;
  });

  // By the second half of a double click, another button may stand where the first one stood.
  document.addEventListener("click", (event) => {
    if (event.detail < 2 || !event.target.closest("button.btn")) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);

  // The server would cut a larger upload off, and a browser then shows only that the connection was lost.
  on("change", ({ target }) => {
    if (!target.matches("[data-max-bytes]")) return;
    const [file] = target.files;
    target.setCustomValidity(file?.size > Number(target.dataset.maxBytes) ? target.dataset.tooLarge : "");
    if (file) target.reportValidity();
    target.form.elements.saved_at.value = file ? Math.ceil((file.lastModified + skew) / 1000) : "";
  });

  // An export holds what its list shows. So filters that are only typed are applied first, and the new page exports.
  const filters = document.querySelector("form.filters");
  const filtersTyped = () => String(new URLSearchParams(new FormData(filters)));
  const filtersApplied = filters && filtersTyped();
  onClick("[data-export]", (link, event) => {
    if (filtersTyped() === filtersApplied && filters.checkValidity()) return;
    event.preventDefault();
    filters.setAttribute("action", `${location.pathname}#export-${link.dataset.export}`);
    filters.requestSubmit();
    filters.removeAttribute("action");
  });
  if (location.hash.startsWith("#export-")) {
    const link = all("[data-export]").find(({ dataset }) => location.hash === `#export-${dataset.export}`);
    history.replaceState(null, "", location.pathname + location.search);
    addEventListener("load", () => link?.click());
  }

  // Rows.

  function showSelection() {
    for (const master of all("[data-pick-all]")) {
      const boxes = all("[data-pick]:enabled", master.closest("table"));
      const picked = boxes.filter((box) => box.checked).length;
      master.checked = picked > 0 && picked === boxes.length;
      master.indeterminate = picked > 0 && picked < boxes.length;
    }
    const count = all("[data-pick]:checked").length;
    for (const bar of all("[data-when-picked]")) bar.hidden = !count;
    for (const figure of all("[data-picked-count]")) figure.textContent = count;
    showLiveness();
  }
  function pick(boxes, checked) {
    for (const box of boxes) box.checked = checked;
    showSelection();
  }
  on("change", ({ target }) => {
    if (target.matches("[data-pick-all]")) pick(all("[data-pick]:enabled", target.closest("table")), target.checked);
    else if (target.matches("[data-pick]")) showSelection();
    else if (target.matches("[data-autosubmit] :is(select, [type=checkbox], [type=radio])")) target.form.requestSubmit();
  });
  onClick("[data-pick-none]", () => pick(all("[data-pick]"), false));
  onClick("[data-row]", (row, event) => {
    if (event.target.closest("a, button, input, label, summary, dialog") || !getSelection().isCollapsed) return;
    // A near miss of the checkbox must not leave the page and lose the selection.
    const missed = event.target.closest(".pick");
    (missed ? missed.querySelector("input") : row.querySelector(".row-link"))?.click();
  });

  const currentRow = () => document.activeElement.closest("[data-row]");
  function moveBy(step) {
    const rows = all("[data-row]:has(.row-link)");
    const index = rows.indexOf(currentRow());
    rows[index < 0 ? 0 : index + step]?.querySelector(".row-link").focus();
  }
  const KEYS = {
    "/": () => byId("search")?.select(),
    "?": () => byId("shortcuts")?.showModal(),
    j: () => moveBy(1),
    k: () => moveBy(-1),
    x: () => currentRow()?.querySelector("[data-pick]")?.click(),
  };
  on("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (isTyping()) {
      if (event.key === "Escape") document.activeElement.blur();
    } else if (Object.hasOwn(KEYS, event.key)) {
      event.preventDefault();
      KEYS[event.key]();
    }
  });

  // Polling: live, but never under someone's hands.

  const POLLED = "[hx-trigger*='every ']";
  const isPoll = ({ elt, verb, triggeringEvent }) =>
    verb === "get" && elt.matches(POLLED) && triggeringEvent?.type !== "refresh";
  const isEdited = (field) => field.value !== field.defaultValue;
  let stale = false;
  let pressed = false;
  const refused = new Set();  // The regions that the server will not draw for this user.

  function whyPaused(region) {
    const scope = region.dataset.pause === "inside" ? region : document.body;
    const text = getSelection();
    if (document.hidden) return "tab hidden";
    if (scope.querySelector("[data-pick]:checked")) return "rows selected";
    if (scope.querySelector("dialog[open]")) return "dialog open";
    if (isTyping() && scope.contains(document.activeElement)) return "typing";
    if (all("textarea, input[type=text]", region).some(isEdited)) return "unsent text";
    if (!text.isCollapsed && text.containsNode(region, true)) return "text selected";
    return "";
  }
  function showLiveness() {
    const live = byId("live");
    if (!live) return;
    const regions = all(`${POLLED}:not([data-background])`);
    const why = regions.map(whyPaused).find(Boolean);
    const [tone, words] = stale ? ["refused", "Not updating"] : why ? ["waiting", `Paused: ${why}`] : ["done", "Live"];
    live.hidden = !regions.length;
    live.className = `live tone-${tone}`;
    live.textContent = words;
  }
  for (const type of ["focusin", "focusout", "selectionchange", "visibilitychange", "toggle", "close"]) {
    document.addEventListener(type, () => setTimeout(showLiveness), true);
  }
  // A swap between press and release would swallow the click.
  on("pointerdown", () => (pressed = true));
  for (const type of ["pointerup", "pointercancel", "contextmenu"]) on(type, () => (pressed = false));

  on("htmx:configRequest", (event) => {
    const request = event.detail;
    request.headers["X-CSRFToken"] = csrfToken();
    delete request.parameters.csrfmiddlewaretoken;
    if (!isPoll(request)) return;
    request.headers["X-Poll"] = "1";
    if (refused.has(request.elt) || whyPaused(request.elt)) event.preventDefault();
  });
  // Whoever comes back to this tab may have signed in on another.
  addEventListener("focus", () => refused.clear());

  // What a reader opened, scrolled or focused is found again by its place under the nearest id.
  function addressOf(element) {
    const anchor = element.closest("[id]");
    const index = all(element.tagName, anchor).indexOf(element);
    return () => (index < 0 ? byId(anchor.id) : byId(anchor.id)?.querySelectorAll(element.tagName)[index]);
  }
  function snapshot(region) {
    const opened = all("details", region).map((details) => [addressOf(details), details.open]);
    const scrolled = all(".scroll, .code, .diff, .tabs", region)
      .map((box) => [addressOf(box), box.scrollLeft, box.scrollTop]);
    const focused = region.contains(document.activeElement) && addressOf(document.activeElement);
    return () => {
      for (const [find, open] of opened) find()?.toggleAttribute("open", open);
      for (const [find, left, top] of scrolled) find()?.scrollTo(left, top);
      // Never a button: by now another action may stand in its place, under the reader's Enter key.
      const again = focused && focused();
      if (again && (again.id || !again.matches(".btn"))) again.focus({ preventScroll: true });
    };
  }

  const restorers = new WeakMap();
  on("htmx:beforeSwap", ({ detail }) => {
    const { xhr, requestConfig } = detail;
    // A refusal in plain text is a sentence for the banner, not a form with its errors.
    if (xhr.status >= 400 && !xhr.getResponseHeader("Content-Type")?.startsWith("text/html")) {
      detail.shouldSwap = false;
      detail.isError = true;
    } else if (isPoll(requestConfig) && (pressed || whyPaused(requestConfig.elt))) {
      detail.shouldSwap = false;
    } else if (requestConfig.elt.matches(POLLED)) {
      restorers.set(xhr, snapshot(detail.target));
    }
  });
  on("htmx:afterSwap", ({ detail }) => {
    restorers.get(detail.xhr)?.();
    prepare();
  });

  // The buttons are far down a run's page, and what they led to is said at its top.
  let saidBefore;
  on("acted", () => (saidBefore = byId("standing")?.textContent));
  on("htmx:afterSettle", ({ target }) => {
    const standing = byId("standing");
    if (!saidBefore || !target.contains(standing)) return;
    if (standing.textContent !== saidBefore) standing.scrollIntoView({ block: "nearest" });
    saidBefore = undefined;
  });

  // Trouble.

  function complain(words) {
    const banner = byId("trouble");
    // Everything outside an open dialog is inert, and would not be read out.
    const dialog = document.querySelector("dialog[open]");
    const shown = dialog ? (dialog.querySelector(".toast") ?? dialog.appendChild(banner.cloneNode(true))) : banner;
    if (shown !== banner) shown.removeAttribute("id");
    shown.querySelector("p").textContent = words;
    shown.togglePopover(true);
  }
  let aboutAnAction = false;  // That complaint waits to be read, whatever becomes of the polls.
  function hideTrouble() {
    aboutAnAction = false;
    all(".toast").forEach((banner) => banner.togglePopover(false));
  }
  onClick("[data-dismiss]", hideTrouble);

  function fail({ requestConfig, xhr }, words, { unsure }) {
    if (isPoll(requestConfig)) {
      stale = true;
      if ([401, 403, 404].includes(xhr.status)) refused.add(requestConfig.elt);
      if (!aboutAnAction) complain(`${words} What you see may be out of date.`);
    } else if (requestConfig.verb !== "get") {
      aboutAnAction = true;
      complain(unsure ? `${words} Your action may have gone through. Press the same button again: it is not done twice.` : words);
    } else {
      complain(words);
    }
    showLiveness();
  }
  on("htmx:sendError", ({ detail }) => fail(detail, "The server cannot be reached.", { unsure: true }));
  on("htmx:timeout", ({ detail }) => fail(detail, "The server did not answer in time.", { unsure: true }));
  on("htmx:responseError", ({ detail }) => {
    const { xhr } = detail;
    const ours = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
    const words = ours ? xhr.responseText : `The server answered with error ${xhr.status}.`;
    fail(detail, words, { unsure: !ours && xhr.status >= 500 });
  });
  on("htmx:beforeOnLoad", (event) => {
    const { detail } = event;
    // A background poll runs on pages with forms too, so it must not leave one for the sign-in page.
    if (detail.xhr.status === 401 && detail.elt.matches("[data-background]")) {
      event.preventDefault();
      return fail(detail, "Your session has expired. Sign in again in another tab.", { unsure: false });
    }
    const polled = isPoll(detail.requestConfig);
    if (detail.xhr.status >= 400 || (polled && !stale)) return;
    stale = refused.size > 0;
    if (!stale && !(aboutAnAction && detail.requestConfig.verb === "get")) hideTrouble();
    showLiveness();
  });

  prepare();
})();
