import { BergscopeError } from "./failure.js";

/**
 * A dropped or picked folder. Paths start with the folder's own name.
 * @typedef {object} Folder
 * @property {(path: string) => Promise<File | undefined>} file
 * @property {(dir: string) => Promise<{files: string[], dirs: string[]}>} list
 */

/** The folders that the user has given the page. Their bytes stay on this machine. */
export class Folders {
  /** @type {Map<string, Folder>} */
  #byName = new Map();
  #onFolder;

  /** @param {(name: string) => void} onFolder */
  constructor(onFolder) {
    this.#onFolder = onFolder;
    addEventListener("dragover", (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
    addEventListener("drop", (event) => {
      const entry = [...(event.dataTransfer?.items ?? [])].find((item) => item.kind === "file")?.webkitGetAsEntry();
      if (!entry) return;
      event.preventDefault();
      this.#add(entry.name, droppedFolder(entry.filesystem.root));
    });
  }

  /** Opens the folder chooser. */
  pick() {
    const input = Object.assign(document.createElement("input"), { type: "file", webkitdirectory: true });
    input.onchange = () => {
      const files = [...(input.files ?? [])];
      if (files.length) this.#add(files[0].webkitRelativePath.split("/")[0], pickedFolder(files));
    };
    input.click();
  }

  /**
   * A second folder of one name gets a name of its own, so that a link never
   * shows the one in place of the other.
   * @param {string} ownName
   * @param {Folder} folder
   */
  #add(ownName, folder) {
    let name = ownName;
    for (let n = 2; this.#byName.has(name); n++) name = `${n}-${ownName}`;
    const own = (/** @type {string} */ path) => ownName + path.slice(name.length);
    this.#byName.set(name, { file: (path) => folder.file(own(path)), list: (dir) => folder.list(own(dir)) });
    this.#onFolder(name);
  }

  /** @param {string} path */
  has(path) {
    return this.#byName.has(path.split("/")[0]);
  }

  /** @param {string} path */
  async file(path) {
    return this.#byName.get(path.split("/")[0])?.file(path);
  }

  /** @param {string} dir */
  async list(dir) {
    return JSON.stringify((await this.#byName.get(dir.split("/")[0])?.list(dir)) ?? {});
  }
}

/**
 * @param {FileSystemDirectoryEntry} root
 * @returns {Folder}
 */
function droppedFolder(root) {
  /** @type {(method: "getFile" | "getDirectory", path: string) => Promise<any>} */
  const find = (method, path) => new Promise((resolve) => root[method](path, {}, resolve, () => resolve(undefined)));
  /** @param {DOMException} error */
  const unreadable = (error) => {
    throw new BergscopeError({ code: "access_denied", cause: `the browser could not read it: ${error.message}`, next: "Drop the folder again." });
  };
  return {
    async file(path) {
      /** @type {FileSystemFileEntry | undefined} */
      const entry = await find("getFile", path);
      return entry && new Promise((resolve, reject) => entry.file(resolve, reject)).catch(unreadable);
    },
    async list(dir) {
      /** @type {FileSystemDirectoryReader | undefined} */
      const reader = (await find("getDirectory", dir))?.createReader();
      /** @type {{files: string[], dirs: string[]}} */
      const listing = { files: [], dirs: [] };
      while (reader) {
        /** @type {FileSystemEntry[]} */
        const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject)).catch(unreadable);
        if (!entries.length) break;
        for (const entry of entries) (entry.isDirectory ? listing.dirs : listing.files).push(entry.name);
      }
      return listing;
    },
  };
}

/**
 * @param {File[]} files
 * @returns {Folder}
 */
function pickedFolder(files) {
  const byPath = new Map(files.map((file) => [file.webkitRelativePath, file]));
  return {
    file: async (path) => byPath.get(path),
    async list(dir) {
      const inside = [...byPath.keys()].filter((path) => path.startsWith(`${dir}/`)).map((path) => path.slice(dir.length + 1));
      const dirs = inside.filter((path) => path.includes("/")).map((path) => path.split("/")[0]);
      return { files: inside.filter((path) => !path.includes("/")), dirs: [...new Set(dirs)] };
    },
  };
}
