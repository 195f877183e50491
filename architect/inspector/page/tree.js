// Finds the rows that are on screen, in a tree that is too large to fetch. A flat list is a tree with nothing open.

export const MOST_ROWS = 500; // in one reply

/** The root, or an entity whose children are shown. Of those, it knows only how many there are and which are open. */
export class Branch {
  open = new Map();

  /** `index` is its place among its siblings. The root's `id` is 0 for a tree, and null for a flat list. */
  constructor(id, index = 0, total = 0) {
    Object.assign(this, { id, index, total });
  }

  /** How many rows are below it. */
  get size() {
    return [...this.open.values()].reduce((sum, child) => sum + child.size, this.total);
  }

  toggle({ id, index, children }) {
    if (!this.open.delete(id)) this.open.set(id, new Branch(id, index, children));
  }

  /** Returns its rows from `from` up to `to`, each with its `depth`, `branch` and `index` there. */
  async rows(fetchPage, from, to, depth = 0) {
    let [offset, line] = this.#childAt(from);
    const page = await fetchPage({ parent: this.id, offset, limit: Math.min(to - from, MOST_ROWS) });
    this.total = page.total;
    this.#follow(page.rows, offset);
    const rows = [];
    for (const row of page.rows) {
      if (line >= to) break;
      const child = this.open.get(row.id);
      if (line++ >= from) rows.push({ ...row, depth, branch: this, index: offset, open: Boolean(child) });
      if (child && line < to) {
        rows.push(...(await child.rows(fetchPage, Math.max(from - line, 0), to - line, depth + 1)));
      }
      line += child?.size ?? 0;
      offset++;
    }
    return rows;
  }

  /** Returns the index of the child that is at this line or holds it, and that child's own line. */
  #childAt(line) {
    let above = 0;
    for (const { index, size } of [...this.open.values()].sort((a, b) => a.id - b.id)) {
      if (line <= index + above) break;
      if (line <= index + above + size) return [index, index + above];
      above += size;
    }
    return [line - above, line];
  }

  /** Siblings come and go, so this moves the open children to where a page shows that they are, or must be. */
  #follow(rows, offset) {
    const end = offset + rows.length;
    for (const child of this.open.values()) {
      const at = rows.findIndex(({ id }) => id === child.id);
      if (rows[at]?.children) Object.assign(child, { index: offset + at, total: rows[at].children });
      else if (offset > 0 && child.id < rows[0]?.id) child.index = Math.min(child.index, offset - 1);
      else if (end < this.total && child.id > rows.at(-1)?.id) child.index = Math.max(child.index, end);
      else this.open.delete(child.id);
    }
  }
}
