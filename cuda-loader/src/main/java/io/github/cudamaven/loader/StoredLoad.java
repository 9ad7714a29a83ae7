package io.github.cudamaven.loader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.cudamaven.loader.format.NativeFile;
import io.github.cudamaven.loader.format.NativesManifest;
import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.internal.Renames;
import io.github.cudamaven.loader.internal.Streams;
import io.github.cudamaven.loader.nvidia.CudaLibraries;
import io.github.cudamaven.loader.nvidia.Driver;
import io.github.cudamaven.loader.nvidia.DriverSearch;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Repeats an earlier JVM's load, with a few classes and no look into a jar. It is stored with all
 * that decided it, and serves only while each of those is the same. It is for the plain case: the
 * application's class path, and a variant with one library that needs nothing of us.
 */
final class StoredLoad implements Runnable {
  // Each question has one of these files, so there is nothing to prune.
  private static final int FILES = 256;
  // Linux makes this entry when it is first used, which the launcher does. Elsewhere it is zero.
  static final long JVM_START =
      File.separatorChar == '/' ? new File("/proc/self").lastModified() : 0;
  private static final String PARTS = "\0";
  private static final String FIELDS = "\1";

  private static volatile boolean started;

  private final MethodHandles.Lookup lookup;
  private final String name;
  private final String question;

  private StoredLoad(MethodHandles.Lookup lookup, String name, String question) {
    this.lookup = lookup;
    this.name = name;
    this.question = question;
  }

  /**
   * Null if no list of files tells what the caller's class loader has, or no stamp what they hold.
   */
  static @Nullable StoredLoad of(MethodHandles.Lookup lookup, String name) {
    if (lookup.lookupClass().getClassLoader() != ClassLoader.getSystemClassLoader()
        || System.getProperty("java.system.class.loader") != null
        || System.getProperty("jdk.module.path") != null
        || JVM_START == 0) {
      return null;
    }
    StringBuilder question = new StringBuilder(lookup.lookupClass().getName() + FIELDS + name);
    for (String property :
        new String[] {
          "java.class.path", "user.dir", "java.home", "os.name", "os.arch", "cuda.variant"
        }) {
      question.append(FIELDS).append(System.getProperty(property));
    }
    return new StoredLoad(lookup, name, question.toString());
  }

  private static String machine() {
    if (!System.getProperty("cuda.variant", "").trim().isEmpty()) {
      return "";
    }
    DriverSearch search = CudaLoader.machine();
    Driver driver = search.driver();
    return search
        + search.fix()
        + (driver == null ? "" : driver.gpus() + System.getenv("CUDA_VISIBLE_DEVICES"));
  }

  private File fileIn(File cache) {
    return new File(cache, ".loads/" + (question.hashCode() & (FILES - 1)));
  }

  /** Null if it must be worked out anew. */
  @Nullable
  LoadedLibrary repeat() {
    if (!started) {
      started = true;
      inBackground(this);
    }
    for (String candidate : CacheFolders.candidates()) {
      try {
        if (fileIn(CacheFolders.own(candidate)).exists()) {
          File cache = CacheFolders.open(candidate);
          String[] parts = Streams.text(fileIn(cache)).split(PARTS, -1);
          return parts.length == 6
                  && parts[0].equals(question)
                  && holds(parts[1].split(FIELDS))
                  && parts[2].equals(machine())
              ? load(cache, parts[3].split(FIELDS), parts[4].split(FIELDS))
              : null;
        }
      } catch (IOException | InvalidPathException e) {
        // The full load says what is wrong with that folder, if it matters.
      }
    }
    return null;
  }

  private static boolean holds(String[] stamps) throws IOException {
    for (int i = 0; i + 1 < stamps.length; i += 2) {
      if (!stamp(new File(stamps[i])).equals(stamps[i + 1])) {
        return false;
      }
    }
    return true;
  }

  /**
   * It has the change time, which no tool can set back. Throws if the JVM may have seen the file
   * otherwise.
   */
  private static String stamp(File file) throws IOException {
    if (!file.isFile()) {
      return file.exists() ? "folder" : "absent";
    }
    Map<String, Object> attributes = Files.readAttributes(file.toPath(), "unix:size,ino,ctime");
    FileTime changed = (FileTime) requireNonNull(attributes.get("ctime"));
    if (changed.toMillis() >= JVM_START) {
      throw new IOException(file + " has changed since the JVM started");
    }
    return attributes.get("size") + " " + attributes.get("ino") + " " + changed.toMillis();
  }

  /** The fields are those that {@link #save} writes. */
  private @Nullable LoadedLibrary load(File cache, String[] fields, String[] files)
      throws IOException {
    String module = fields[0];
    String variant = fields[1];
    File folder = new File(cache, fields[2]);
    File library = new File(folder, fields[3]);
    LoaderState state = LoaderState.of(ClassLoader.getSystemClassLoader());
    if (state.libraries.containsKey(module + name)) {
      return state.libraries.get(module + name);
    }
    BuildsInUse use = folder.isDirectory() ? BuildsInUse.of(folder.getParentFile()) : null;
    if (use != null) {
      inBackground(use);
    }
    for (int i = 0; i + 1 < files.length; i += 2) {
      File file = new File(folder, files[i]);
      if (!file.canExecute() || !(file.length() + " " + Streams.crc32(file)).equals(files[i + 1])) {
        return null;
      }
    }
    if (!ProcessLibraries.claim(library.getName(), fields[4])
        || !ProcessLibraries.claimStatics(name, fields[4])) {
      return null;
    }
    try {
      SystemLoad.call(lookup, library.getPath());
    } catch (UnsatisfiedLinkError e) {
      // Another class loader has this copy, or the system has changed.
      return null;
    }
    ProcessLibraries.noteOwn(library.getName());
    LoadedLibrary loaded = new LoadedLibrary(name, variant, fields[5], library, fields[6]);
    state.names.put(library.getName(), library.getName());
    state.variants.put(module + library.getName(), variant);
    state.libraries.put(module + name, loaded);
    return loaded;
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "cuda-loader");
    thread.setDaemon(true);
    thread.start();
  }

  /** Asks for the driver while the files are checked. */
  @Override
  public void run() {
    machine();
  }

  /** For the first choice, once it has been loaded with no warning. */
  void save(NativeModule module, NativesManifest manifest, LoadedLibrary loaded) {
    NativeFile library = manifest.find(NativeFile.Kind.LIBRARY, name).get(0);
    String path = UniqueNames.NONE.pathOf(manifest, library);
    String whole = loaded.path().toString();
    File folder = new File(whole.substring(0, whole.length() - path.length()));
    if (!folder.getName().equals("0") || !isPlain(manifest, library)) {
      return;
    }
    List<String> files = new ArrayList<>();
    for (NativeFile file : manifest.files()) {
      files.add(
          UniqueNames.NONE.pathOf(manifest, file) + FIELDS + file.size() + " " + file.crc32());
    }
    Path cache = folder.toPath().resolve("../../..").normalize();
    String fields =
        String.join(
            FIELDS,
            module.folder,
            manifest.variant().toString(),
            cache.relativize(folder.toPath()).toString(),
            path,
            Long.toHexString(LibraryLoader.contentOf(manifest.loadOrder(library))),
            loaded.classifier(),
            loaded.reason());
    try {
      write(
          fileIn(cache.toFile()),
          question,
          stamps(module.resources),
          machine(),
          fields,
          String.join(FIELDS, files),
          "");
    } catch (IOException e) {
      // The next JVM works it out too.
    }
  }

  private static boolean isPlain(NativesManifest manifest, NativeFile library) {
    boolean plain = true;
    for (NativeFile file : manifest.files()) {
      plain &= file.equals(library) || !file.isShared();
    }
    for (String need : library.neededNames()) {
      plain &=
          !CudaLibraries.isRedistributable(need)
              && !Linking.isOfTheJdk(need)
              && !UniqueNames.isProvided(manifest, need);
    }
    return plain;
  }

  /** Throws if the load has read anything that they do not stand for. */
  private static String stamps(Resources resources) throws IOException {
    Set<File> files = ClassPathFiles.covering(resources.seen);
    files.add(new File(System.getProperty("java.home"), "release"));
    StringJoiner stamps = new StringJoiner(FIELDS);
    for (File file : files) {
      stamps.add(file.getPath()).add(stamp(file));
    }
    return stamps.toString();
  }

  private static void write(File file, String... parts) throws IOException {
    CacheFolders.create(file.getParentFile());
    File partial = new File(file + "." + Long.toHexString(System.nanoTime()));
    try {
      try (OutputStream output = new FileOutputStream(partial)) {
        output.write(String.join(PARTS, parts).getBytes(UTF_8));
      }
      Renames.replace(partial.toPath(), file.toPath());
    } finally {
      Files.deleteIfExists(partial.toPath());
    }
  }
}
