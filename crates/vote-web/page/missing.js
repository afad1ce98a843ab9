// Says so if the page's scripts do not load. It imports nothing, since any other script may be the missing one.

document.querySelector("script[src='main.js']")?.addEventListener("error", () => {
  document.getElementById("catalogue-status")?.replaceChildren("The page cannot start, as a script is missing. Reload it to try again.");
  document.getElementById("progress")?.toggleAttribute("hidden", true);
  document.querySelectorAll("button, input").forEach((control) => control.toggleAttribute("disabled", true));
});
