// Keeps a page current. It fetches the page again, and changes only what differs, so the reader
// keeps their place, their focus, what they have typed and what they have opened. It stops once the
// page no longer has <meta name="live">.
//
// An element with an id or a data-key is matched by that, and any other by its order. One with
// data-still is left alone.
"use strict";

{
  const LEAST_WAIT_MS = 1000;
  const REST_FACTOR = 10; // so that an open page takes at most a tenth of a core
  const PATIENCE_MS = 30000;

  /** @param {Node} node */
  const keyOf = node => node instanceof Element
    ? `${node.nodeName} ${node.id || node.getAttribute("data-key") || ""}` : node.nodeName;

  /**
   * @param {Element} shown
   * @param {Element} fresh
   */
  const updateAttributes = (shown, fresh) => {
    for (const name of shown.getAttributeNames())
      if (name !== "open" && !fresh.hasAttribute(name)) shown.removeAttribute(name);
    for (const {name, value} of Array.from(fresh.attributes))
      if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  };

  /**
   * @param {Node} shown
   * @param {Node} fresh
   */
  const updateChildren = (shown, fresh) => {
    /** @type {Map<string, ChildNode[]>} */
    const unmatched = new Map();
    for (const child of Array.from(shown.childNodes).reverse()) {
      const alike = unmatched.get(keyOf(child)) ?? [];
      alike.push(child);
      unmatched.set(keyOf(child), alike);
    }
    const children = Array.from(fresh.childNodes).map(child => {
      const match = unmatched.get(keyOf(child))?.pop();
      if (match) update(match, child);
      return match ?? child;
    });
    for (const child of [...unmatched.values()].flat()) child.remove();
    // Moving an element loses its scrolling, so text is moved around the elements.
    let next = shown.firstChild;
    for (const child of children) {
      while (child instanceof Element && next instanceof Text) {
        const text = next;
        next = text.nextSibling;
        text.remove();
      }
      if (child === next) next = child.nextSibling;
      else shown.insertBefore(child, next);
    }
  };

  /**
   * @param {Node} shown
   * @param {Node} fresh
   */
  const update = (shown, fresh) => {
    if (shown.isEqualNode(fresh)) return;
    if (!(shown instanceof Element && fresh instanceof Element)) {
      shown.nodeValue = fresh.nodeValue;
    } else if (!shown.hasAttribute("data-still")) {
      updateAttributes(shown, fresh);
      updateChildren(shown, fresh);
    }
  };

  /** @param {Document} fresh */
  const show = fresh => {
    const focused = document.activeElement;
    document.title = fresh.title;
    update(document.body, fresh.body);
    if (focused instanceof HTMLElement && focused !== document.activeElement)
      focused.focus({preventScroll: true});
    if (!fresh.querySelector("meta[name=live]"))
      document.querySelector("meta[name=live]")?.remove();
  };

  let shownAt = new Date();

  /** @param {string} cause The next page that is shown takes the warning away. */
  const warn = cause => {
    const warning = document.getElementById("outdated") ?? document.createElement("p");
    warning.id = "outdated";
    warning.setAttribute("role", "status");
    warning.textContent =
      `${cause}, so this page is as it was at ${shownAt.toISOString().slice(11, 19)} UTC.`;
    document.body.append(warning);
  };

  const refresh = async () => {
    try {
      const reply = await fetch(location.href,
        {cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS)});
      if (reply.status === 401) return warn("You are signed out");
      if (!reply.ok && reply.status !== 404 && reply.status !== 410)
        return warn(`The daemon answered ${reply.status}`);
      show(new DOMParser().parseFromString(await reply.text(), "text/html"));
      shownAt = new Date();
    } catch {
      warn("The daemon isn’t answering");
    }
  };

  let timer = 0, busy = false;

  const poll = async () => {
    if (busy || document.hidden || !document.querySelector("meta[name=live]")) return;
    clearTimeout(timer);
    busy = true;
    const start = performance.now();
    await refresh();
    busy = false;
    const rest = Math.min((performance.now() - start) * REST_FACTOR, PATIENCE_MS);
    timer = setTimeout(poll, Math.max(rest, LEAST_WAIT_MS));
  };

  document.addEventListener("visibilitychange", poll);
  timer = setTimeout(poll, LEAST_WAIT_MS);
}
