package io.github.cudamaven.core.jar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Json;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.loader.format.Layout;
import io.github.cudamaven.loader.format.Variant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.ModuleVisitor;
import org.objectweb.asm.Opcodes;

/**
 * What makes a natives jar a named module, and shows its files to GraalVM.
 *
 * <p>The module provides a service that cuda-loader uses, so the JVM resolves it with no flag. That
 * service is a type of the JDK's, as a project with a loader of its own has no cuda-loader to
 * require.
 *
 * @param paths those of the variant's files in the jar
 */
public record NativesModule(Project project, Variant variant, List<String> paths) {
  private static final String DESCRIPTOR = "module-info.class";
  private static final String PROVIDER = "/CudaNatives";
  private static final String SERVICE = "java/util/function/Supplier";
  private static final String OBJECT = "java/lang/Object";
  private static final String NATIVE_IMAGE = "META-INF/native-image/";

  static boolean isItsClass(String entry) {
    return entry.equals(DESCRIPTOR) || entry.endsWith(PROVIDER + ".class");
  }

  /** Whether an entry is of no use outside its own jar. */
  public static boolean describesTheJar(String entry) {
    return isItsClass(entry)
        || entry.equals(JarFile.MANIFEST_NAME)
        || entry.startsWith(NATIVE_IMAGE);
  }

  SortedMap<String, byte[]> entries() {
    String name =
        Arrays.stream(
                (project.coordinates().module() + ".natives." + variant).split("[^A-Za-z0-9_]+"))
            .filter(part -> !part.isEmpty())
            .map(part -> SourceVersion.isName(part) ? part : "_" + part)
            .collect(joining("."));
    String folder = name.replace('.', '/');
    SortedMap<String, byte[]> entries = new TreeMap<>();
    entries.put(DESCRIPTOR, descriptor(name, folder));
    entries.put(folder + PROVIDER + ".class", provider(folder + PROVIDER));
    // cuda-loader's own metadata covers the rest.
    List<Map<String, String>> elsewhere =
        paths.stream()
            .filter(path -> !path.startsWith(Layout.ROOT))
            .map(path -> Map.of("glob", path))
            .toList();
    if (!elsewhere.isEmpty()) {
      entries.put(
          NATIVE_IMAGE + name + "/reachability-metadata.json",
          Json.pretty(Map.of("resources", elsewhere)).getBytes(UTF_8));
    }
    return entries;
  }

  private byte[] descriptor(String name, String folder) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(Opcodes.V9, Opcodes.ACC_MODULE, "module-info", null, null, null);
    ModuleVisitor module = writer.visitModule(name, Opcodes.ACC_OPEN, null);
    module.visitRequire("java.base", Opcodes.ACC_MANDATED, null);
    module.visitPackage(folder);
    paths.stream()
        .map(path -> path.replaceFirst("/?[^/]*$", ""))
        .distinct()
        .filter(this::isOwnPackage)
        .forEach(module::visitPackage);
    module.visitProvide(SERVICE, folder + PROVIDER);
    return writer.toByteArray();
  }

  /**
   * jlink wants every folder listed that has the form of a package. But two modules cannot have one
   * package, so a folder that another variant may have too is left out.
   */
  private boolean isOwnPackage(String folder) {
    Predicate<String> shows = field -> folder.contains(variant.fill(field));
    return SourceVersion.isName(folder.replace('/', '.'))
        && (variant.platform() == null
            || (Stream.of("{os}", "{jvmOs}").anyMatch(shows)
                && Stream.of("{arch}", "{jvmArch}").anyMatch(shows)))
        && shows.test("{variant}");
  }

  /** Its one method gives the variant's folder in the jar. */
  private byte[] provider(String name) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    int access = Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL | Opcodes.ACC_SUPER;
    writer.visit(Opcodes.V1_8, access, name, null, OBJECT, new String[] {SERVICE});

    MethodVisitor constructor = writer.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "()V", null, null);
    constructor.visitVarInsn(Opcodes.ALOAD, 0);
    constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, OBJECT, "<init>", "()V", false);
    constructor.visitInsn(Opcodes.RETURN);
    constructor.visitMaxs(0, 0);

    MethodVisitor get =
        writer.visitMethod(Opcodes.ACC_PUBLIC, "get", "()L" + OBJECT + ";", null, null);
    get.visitLdcInsn(project.jarFolder(variant));
    get.visitInsn(Opcodes.ARETURN);
    get.visitMaxs(0, 0);
    return writer.toByteArray();
  }
}
