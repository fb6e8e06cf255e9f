// A button that copies each block of lines.
"use strict";

for (const block of document.querySelectorAll(".lines")) {
  const button = document.createElement("button");
  button.className = "quiet small";
  button.textContent = "Copy";
  button.addEventListener("click", () => {
    // navigator.clipboard exists only under https, and a classroom's server has none.
    getSelection().selectAllChildren(block.querySelector("code"));
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  block.prepend(button);
}
