/** The only module that knows the toolkit, which is archived upstream and may have to be replaced. */
import { provideVSCodeDesignSystem, vsCodeButton } from "@vscode/webview-ui-toolkit";

provideVSCodeDesignSystem().register(vsCodeButton());

export function button(label: string, appearance: "primary" | "secondary", onClick: () => void): HTMLElement {
  const node = document.createElement("vscode-button");
  node.setAttribute("appearance", appearance);
  node.textContent = label;
  node.addEventListener("click", onClick);
  return node;
}
