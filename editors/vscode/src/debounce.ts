import * as vscode from "vscode";

/** Runs `work` once events have paused, and cancels its token when a newer event comes. */
export class Debounce implements vscode.Disposable {
  private timer?: NodeJS.Timeout;
  private newest?: vscode.CancellationTokenSource;

  constructor(
    private readonly milliseconds: number,
    private readonly work: (token: vscode.CancellationToken) => Promise<void>,
  ) {}

  readonly trigger = (): void => {
    this.dispose();
    const { token } = (this.newest = new vscode.CancellationTokenSource());
    this.timer = setTimeout(() => void this.work(token), this.milliseconds);
  };

  dispose(): void {
    clearTimeout(this.timer);
    this.newest?.cancel();
  }
}
