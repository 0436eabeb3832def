// Comforts only: every page works without this file.

for (const block of navigator.clipboard ? document.querySelectorAll("pre") : []) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy", ariaLive: "polite" });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(block.querySelector("code").textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  block.append(button);
}

// A thumbnail that its host no longer has leaves no hole.
for (const image of document.querySelectorAll(".thumbnail")) {
  image.addEventListener("error", () => image.remove());
  if (image.complete && !image.naturalWidth && image.currentSrc) image.remove();
}
