/** Keeps a notification from turning `[a](command:b)` in a file or a program's output into a link. */
export function plain(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
