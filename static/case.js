// The dialogs of the case page and the run page.

(() => {
  "use strict";

  const fieldsOf = (form) => [...form.querySelectorAll("textarea, input[type=text]")];
  const openForm = () => document.querySelector("#modal form[data-draft]");

  // By the second half of a double click, another action may stand where the first one stood.
  document.addEventListener("click", (event) => {
    if (event.detail < 2 || !event.target.closest(":is(.dossier, #modal) .btn")) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);

  // What is typed outlives closing the dialog to check a fact, a reload, and signing in again.
  document.addEventListener("input", ({ target: { form } }) => {
    if (!form?.dataset.draft) return;
    const typed = Object.fromEntries(fieldsOf(form).map(({ name, value }) => [name, value]));
    sessionStorage.setItem(form.dataset.draft, JSON.stringify(typed));
  });

  document.addEventListener("htmx:afterSwap", ({ detail }) => {
    const form = detail.target.id === "modal" && openForm();
    if (!form || detail.requestConfig.verb !== "get") return;
    const typed = JSON.parse(sessionStorage.getItem(form.dataset.draft)) ?? {};
    for (const field of fieldsOf(form)) {
      field.value = typed[field.name] ?? "";
      if (field.value) field.closest("details")?.toggleAttribute("open", true);
    }
  });

  document.addEventListener("acted", ({ target }) => {
    if (target.dataset.draft) sessionStorage.removeItem(target.dataset.draft);
  });

  // A closed dialog is taken away, so that it stops asking for news.
  document.addEventListener("close", ({ target }) => target.matches("#modal dialog") && target.remove(), true);
})();
