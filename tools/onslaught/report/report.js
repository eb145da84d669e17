const FIRST_ROWS = 10;
const MORE_ROWS = 100;

for (const section of document.querySelectorAll("section")) {
  const rows = JSON.parse(section.querySelector("script").textContent);
  const headings = [...section.querySelectorAll("th")];
  const search = section.querySelector("input");
  const more = section.querySelector("footer button");
  let shown = FIRST_ROWS;

  const draw = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const holdsWords = (text) => words.every((word) => text.includes(word));
    const found = words.length ? rows.filter((row) => holdsWords(row.join(" ").toLowerCase())) : rows;
    const body = section.querySelector("tbody");
    body.replaceChildren();
    for (const row of found.slice(0, shown)) {
      const line = body.insertRow();
      row.forEach((value, column) => {
        const cell = line.insertCell();
        cell.className = headings[column].dataset.kind;
        cell.textContent = value.toLocaleString("en");
      });
    }
    section.querySelector("output").textContent =
      `${body.rows.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}`;
    more.hidden = found.length <= shown;
  };

  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : heading.dataset.kind === "number";
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
    rows.sort((a, b) => ((a[column] > b[column]) - (a[column] < b[column])) * (descending ? -1 : 1));
    draw();
  }));
  search.addEventListener("input", draw);
  more.addEventListener("click", () => {
    shown += MORE_ROWS;
    draw();
  });
  draw();
}
