// A new token's secret is in its reply alone, so no page can hold it.

document.addEventListener("called", ({ detail: { op, reply } }) => {
  if (op !== "token.create") return;
  const dialog = document.getElementById("secret");
  const field = dialog.querySelector("input");
  field.value = reply.token;
  dialog.addEventListener("close", () => (field.value = ""), { once: true });
  dialog.showModal();
  field.select();
});
