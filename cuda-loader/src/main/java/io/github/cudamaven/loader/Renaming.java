package io.github.cudamaven.loader;

import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.library.ElfFile;
import io.github.cudamaven.loader.library.LibraryFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Writes a variant's {@link UniqueNames} into the copies of its libraries. */
final class Renaming {
  private final NativesManifest manifest;
  private final UniqueNames names;
  private final File folder;

  Renaming(NativesManifest manifest, UniqueNames names, File folder) {
    this.manifest = manifest;
    this.names = names;
    this.folder = folder;
  }

  private File copyOf(NativeFile file) {
    return new File(folder, names.pathOf(manifest, file));
  }

  /** The libraries that it needs must be in the folder already. */
  void apply(NativeFile shipped, File copy) throws IOException {
    try (LibraryFile file = LibraryFile.openForWriting(copy)) {
      for (Map.Entry<String, String> alias : names.aliases.entrySet()) {
        if (!file.rename(alias.getKey(), alias.getValue())) {
          throw UniqueNames.cannotRename(
              alias.getKey(), shipped.fileName() + " stores that name as part of another");
        }
      }
      // Every DLL has its own statics, and Windows looks for no plugin beside it.
      if (file instanceof ElfFile) {
        renameForDlopen(shipped, (ElfFile) file);
        if (names.contested) {
          ((ElfFile) file).separateStatics(exportsNeededBy(shipped));
        }
      }
    }
  }

  private void renameForDlopen(NativeFile shipped, ElfFile copy) throws IOException {
    for (NativeFile other : manifest.files()) {
      String name = other.fileName();
      String alias = names.opened.get(name);
      if (other.isShared() && alias != null && copy.renameInConstants(name, alias)) {
        link(alias, other);
      }
      // A plugin needs what nothing else may have loaded.
      if (other.isShared() && shipped.needs().contains(name) && names.aliases.containsKey(name)) {
        link(names.nameOf(other), other);
      }
    }
  }

  /** Lets the system find a library by its alias. */
  private void link(String alias, NativeFile library) throws IOException {
    File copy = copyOf(library);
    CacheFolders.create(copy.getParentFile());
    Path link = copy.toPath().resolveSibling(alias);
    if (!Files.isSymbolicLink(link)) {
      Files.createSymbolicLink(link, Paths.get(copy.getName()));
    }
  }

  private Set<String> exportsNeededBy(NativeFile shipped) throws IOException {
    Set<String> exports = new HashSet<>();
    for (NativeFile needed : manifest.loadOrder(shipped)) {
      if (!needed.equals(shipped) && names.changes(needed) && copyOf(needed).exists()) {
        try (LibraryFile other = LibraryFile.open(copyOf(needed))) {
          exports.addAll(other.exports());
        }
      }
    }
    return exports;
  }

  /**
   * Refuses where another build's plugin is open under a name that was in no string of these
   * libraries. A compiler may put a short string into the code.
   */
  void refuseStalePlugins() throws IOException {
    for (NativeFile plugin : manifest.files()) {
      String name = plugin.fileName();
      String alias = names.opened.get(name);
      if (alias == null
          || names.aliases.containsKey(name)
          || new File(copyOf(plugin).getParent(), alias).exists()) {
        continue;
      }
      String content = Long.toHexString(LibraryLoader.contentOf(manifest.loadOrder(plugin)));
      if (!ProcessLibraries.claim(name, content)
          && !ProcessLibraries.isOwn(name)
          && ProcessLibraries.find(name) != null
          && opensByName()) {
        throw new Refusal(
            "this JVM has opened another plugin named "
                + name
                + ", whose code would run in place of this one's",
            "Restart the JVM, or have the library open its plugins by a path from dladdr.");
      }
    }
  }

  /** One that asks where it is most likely opens them by their paths. */
  private boolean opensByName() throws IOException {
    Set<String> imports = new HashSet<>();
    for (NativeFile file : manifest.files()) {
      if (names.changes(file)) {
        try (LibraryFile library = LibraryFile.open(copyOf(file))) {
          imports.addAll(library.imports());
        }
      }
    }
    return imports.contains("dlopen") && !imports.contains("dladdr");
  }
}
