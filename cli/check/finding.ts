/** One line of `check`. Only a failure makes it fail. */
export interface Finding {
  level: 'success' | 'warning' | 'failure';
  message: string;
}

export function finding(level: Finding['level'], message: string): Finding {
  return { level, message };
}
