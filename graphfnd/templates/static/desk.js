// Every page works without this; it adds the Teach page's keys and live progress.
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
});

const retraining = document.querySelector('#retraining[data-state="running"]');
if (retraining) {
  const timer = setInterval(async () => {
    const status = await (await fetch("/api/retraining")).json();
    retraining.querySelector("span").textContent = status.message;
    if (status.state !== "running") {
      clearInterval(timer);
      location.reload();
    }
  }, 700);
}
