// Posts a clip or a tape to the API, with XMLHttpRequest: fetch can't say how far it has come.
"use strict";

{
  const form = document.querySelector("#import form");
  const [picker, button, progress, output] =
    ["input", "button", "progress", "output"].map(tag => form.querySelector(tag));

  const show = (text, state) => {
    output.textContent = text;
    output.className = state;
    progress.hidden = state !== "busy";
    picker.disabled = button.disabled = state === "busy";
  };

  /** @param {number} world */
  const open = world => {
    show("", ""); // Back may return to this page as it was left.
    location.assign(`/worlds/${world}`);
  };

  const refuse = text => {
    show(text, "refused");
    picker.focus();
  };

  /**
   * Takes the new copy away again, and points to the first.
   * @param {File} file
   * @param {{id: number, duplicate_of: number}} copy
   */
  const dropDuplicate = async (file, copy) => {
    const reply = await fetch(`/api/v1/worlds/${copy.id}`, {method: "DELETE"}).catch(() => null);
    if (!reply?.ok) return open(copy.id);
    const link = document.createElement("a");
    link.href = `/worlds/${copy.duplicate_of}`;
    link.textContent = `world ${copy.duplicate_of}`;
    show(`${file.name} is already here, as `, "duplicate");
    output.append(link, ".");
  };

  const send = file => {
    const request = new XMLHttpRequest();
    request.open("POST", "/api/v1/clips");
    request.responseType = "json";
    request.upload.onprogress = ({loaded, total}) => {
      progress.value = total ? loaded / total : 1;
    };
    request.upload.onload = () => {
      progress.removeAttribute("value");
      show("Checking it and adding it…", "busy");
    };
    request.onload = () => {
      const detail = request.response?.detail ?? request.statusText;
      if (request.status !== 201) return refuse(`${file.name} was refused: ${detail}`);
      if (request.response.duplicate_of) dropDuplicate(file, request.response);
      else open(request.response.id);
    };
    request.onerror = () => refuse(
      `${file.name} couldn’t be sent. The daemon may have stopped, or the file be over 2 GiB.`);
    progress.value = 0;
    show(`Sending ${file.name}…`, "busy");
    request.send(file);
  };

  form.addEventListener("submit", event => {
    event.preventDefault();
    send(picker.files[0]);
  });
  form.hidden = false;
  document.getElementById("origin").textContent = location.origin;
}
