// The fork page's conveniences: line numbers, and copying. Its forms work without them.
"use strict";

/**
 * @param {HTMLTextAreaElement} editor
 * @param {HTMLElement} gutter
 */
function numberLines(editor, gutter) {
  const follow = () => {
    gutter.scrollTop = editor.scrollTop;
  };
  const count = () => {
    gutter.textContent = editor.value.split("\n").map((_, index) => index + 1).join("\n");
    follow();
  };
  editor.addEventListener("input", count);
  editor.addEventListener("scroll", follow);
  count();
}

/**
 * A page that isn't served securely has no clipboard, and then the text is left selected.
 * @param {HTMLButtonElement} button
 * @param {HTMLElement} source
 */
function offerCopy(button, source) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    source.closest("details")?.setAttribute("open", "");
    getSelection()?.selectAllChildren(source);
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected: copy it with the keyboard";
    }
  });
}

{
  const editor = document.querySelector("textarea");
  const gutter = document.getElementById("line-numbers");
  if (editor && gutter) numberLines(editor, gutter);
  for (const button of document.querySelectorAll("button")) {
    const source = button.dataset.copies && document.getElementById(button.dataset.copies);
    if (source) offerCopy(button, source);
  }
}
