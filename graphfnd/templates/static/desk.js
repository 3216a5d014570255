// Every page works without this; it adds the Teach page's keys, live progress and dropping files.
let isLeaving = false; // A key pressed before the next story is here would land on the last one.
document.addEventListener("submit", (event) => {
  if (isLeaving && event.target.matches("#answers, #last")) event.preventDefault();
  isLeaving = true;
  setTimeout(() => (isLeaving = false), 15000); // The load may have been stopped.
});
addEventListener("pageshow", () => (isLeaving = false));
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select, textarea")) return;
  document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
});

// The page is not reloaded when the work ends: someone is reading it.
const work = document.querySelector('#retraining[data-state="running"]');
if (work) {
  const timer = setInterval(async () => {
    const status = await (await fetch("/api/retraining")).json();
    work.querySelector("span").textContent = status.message ?? "Sign in again to see how it went.";
    if (status.state === "running") return;
    clearInterval(timer);
    work.dataset.state = status.state;
    work.classList.toggle("problem", status.state !== "done");
    work.querySelector("progress").remove();
    document.querySelector('[action="/retrain"] button')?.removeAttribute("disabled");
  }, 700);
}

// The preview is fetched, so that the files stay chosen for Load.
const drop = document.querySelector("#drop");
if (drop) {
  const preview = async () => {
    if (!drop.files.files.length) return;
    const shown = drop.querySelector("#preview");
    shown.replaceChildren(document.createElement("progress"));
    const answer = await fetch(drop.action, { method: "POST", body: new FormData(drop) }).catch(() => null);
    const found = new DOMParser().parseFromString((await answer?.text()) ?? "", "text/html").querySelector("#preview");
    shown.replaceChildren(...(found?.childNodes ?? ["The desk did not take these files. They may be too large, or you may be signed out."]));
  };
  drop.addEventListener("change", preview);
  drop.addEventListener("submit", (event) => {
    if (event.submitter.name === "sure") return;
    event.preventDefault();
    preview();
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    drop.files.files = event.dataTransfer.files;
    preview();
  });
}
