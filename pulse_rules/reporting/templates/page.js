"use strict";
// The page is complete without this. It adds the filter, the theme and the choice of run.

const byId = (id) => document.getElementById(id);
const subjects = [...document.querySelectorAll(".subject")];
const rows = [...document.querySelectorAll("#matrix tbody tr")];
const nodes = [...document.querySelectorAll("#topology a")];
const words = subjects.map((subject) => subject.firstElementChild.textContent.toLowerCase());

function applyFilter() {
  const wanted = byId("filter").value.trim().toLowerCase();
  const onlyFailing = byId("only-failing").checked;
  let matches = 0;
  subjects.forEach((subject, index) => {
    const fits = words[index].includes(wanted) && (!onlyFailing || subject.dataset.status === "fail");
    subject.hidden = rows[index].hidden = !fits;
    matches += fits;
  });
  for (const node of nodes) {
    node.classList.toggle("faded", byId(node.getAttribute("href").slice(1)).hidden);
  }
  byId("matches").value = matches < subjects.length ? `${matches} of ${subjects.length}` : "";
}

function light(button) {
  const subject = button.closest(".subject");
  const parts = new Set(button.dataset.parts.split(" "));
  for (const shape of subject.querySelectorAll("[data-part]")) {
    shape.classList.toggle("lit", parts.has(shape.dataset.part));
  }
  for (const other of subject.querySelectorAll("[data-parts]")) {
    other.setAttribute("aria-pressed", other === button);
  }
  subject.querySelector(".lit").scrollIntoView({ block: "nearest", inline: "nearest" });
}

function reveal(fragment) {
  const target = fragment && byId(fragment.slice(1));
  if (!target) return;
  if (target.hidden) {
    byId("controls").reset();
    applyFilter();
  }
  target.open = true;
  target.scrollIntoView();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-parts]");
  if (button) light(button);
  reveal(target.closest("a")?.getAttribute("href"));
});
byId("controls").addEventListener("input", applyFilter);
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("theme").addEventListener("change", ({ target }) => {
  document.documentElement.style.colorScheme = target.value;
});
byId("controls").hidden = false;
reveal(location.hash);
