/** The only module that knows the toolkit, which is archived upstream and may have to be replaced. */
import { provideVSCodeDesignSystem, vsCodeButton } from "@vscode/webview-ui-toolkit";
import { h, type ComponentChild } from "preact";

provideVSCodeDesignSystem().register(vsCodeButton());

interface ButtonProps {
  appearance?: "primary" | "secondary";
  onClick: () => void;
  children: string;
}

export function Button({ appearance = "secondary", onClick, children }: ButtonProps): ComponentChild {
  return h("vscode-button", { appearance, onClick }, children);
}
