"use strict";
// Set before the body is parsed, so that thousands of rows are never laid out at once.
document.documentElement.className = "paged";

function setUpList(section) {
  const page = Number(section.dataset.page);
  const search = section.querySelector("input");
  const selects = [...section.querySelectorAll("select")];
  const status = section.querySelector("[role=status]");
  const more = section.querySelector("button");
  const rows = [...section.querySelectorAll(".row")].map((element) => ({ element, text: null }));
  let limit = page;

  function update() {
    const words = search ? search.value.toLowerCase().split(/\s+/).filter(Boolean) : [];
    const chosen = selects.filter((select) => select.value).map((select) => [select.name, select.value]);
    let matches = 0;
    for (const row of rows) {
      const match =
        chosen.every(([name, value]) => row.element.dataset[name] === value) &&
        words.every((word) => (row.text ??= row.element.textContent.toLowerCase()).includes(word));
      if (match) matches++;
      row.element.classList.toggle("shown", match && matches <= limit);
    }
    if (rows.length === 0) status.textContent = "None.";
    else if (matches === 0) status.textContent = "Nothing matches.";
    else status.textContent = `Showing ${Math.min(limit, matches)} of ${matches}`;
    more.hidden = matches <= limit;
  }

  section.classList.toggle("empty", rows.length === 0);
  section.addEventListener("input", () => {
    limit = page;
    update();
  });
  more.addEventListener("click", () => {
    limit *= 4;
    update();
  });
  window.addEventListener("pageshow", update); // The browser may have restored the filters.
  update();
}

document.addEventListener("DOMContentLoaded", () => document.querySelectorAll("[data-page]").forEach(setUpList));
