package io.github.cudamaven.core.jni;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Option;
import io.github.cudamaven.core.base.Spelling;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.codehaus.plexus.util.SelectorUtils;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * What a module's class files say about native code, whichever language they came from.
 *
 * @param callers the classes that call CudaLoader
 */
public record JavaClasses(
    List<NativeClass> nativeClasses, List<String> callers, List<KernelClass> kernelClasses) {
  /**
   * A class that kernel-api has generated for a kernel file, and the signatures that it assumes.
   */
  public record KernelClass(String name, String file, List<String> signatures) {}

  /** A class with native methods, and its primitive constants. */
  public record NativeClass(
      String name, Map<String, Object> constants, List<NativeMethod> methods) {}

  public static JavaClasses scan(Path folder) {
    return scan(ClassFiles.in(folder), List.of(), List::of);
  }

  /**
   * With patterns, only the classes that they match count, and those may be in a dependency. A
   * pattern after ! leaves classes out.
   */
  public static JavaClasses scan(
      List<Path> classFiles, List<String> patterns, Supplier<List<Path>> dependencies) {
    List<Scan> scans = new ArrayList<>();
    classFiles.forEach(file -> scans.add(Scan.of(file.toString(), Disk.bytes(file))));
    List<String> callers =
        scans.stream().filter(scan -> scan.callsLoader).map(Scan::javaName).toList();
    List<KernelClass> kernelClasses =
        scans.stream()
            .filter(scan -> !scan.kernelFile.isEmpty())
            .map(scan -> new KernelClass(scan.javaName(), scan.kernelFile, scan.signatures))
            .toList();

    List<String> named =
        patterns.stream()
            .filter(pattern -> !pattern.equals("none") && !pattern.startsWith("!"))
            .toList();
    Predicate<String> wanted =
        name ->
            (named.isEmpty()
                    ? !patterns.contains("none")
                    : named.stream().anyMatch(pattern -> matches(pattern, name)))
                && patterns.stream()
                    .noneMatch(
                        pattern -> pattern.startsWith("!") && matches(pattern.substring(1), name));
    for (Path dependency : named.isEmpty() ? List.<Path>of() : dependencies.get()) {
      ClassFiles.read(dependency, wanted, (where, bytes) -> scans.add(Scan.of(where, bytes)));
    }
    for (String pattern : named) {
      if (scans.stream()
          .noneMatch(scan -> !scan.methods.isEmpty() && matches(pattern, scan.name))) {
        throw Option.JNI_CLASSES.invalid(
            pattern,
            "No class of this module or its dependencies has such a name and a native method. Give"
                + " a class, or a pattern such as com.acme.gpu.*");
      }
    }
    Map<String, Scan> byName = new TreeMap<>();
    scans.forEach(scan -> byName.putIfAbsent(scan.name, scan));
    return new JavaClasses(
        byName.values().stream()
            .filter(scan -> !scan.methods.isEmpty() && wanted.test(scan.name))
            .map(scan -> scan.toNativeClass(byName))
            .toList(),
        callers,
        kernelClasses);
  }

  /** A class stands for those nested in it too. */
  private static boolean matches(String pattern, String internalName) {
    String dotted = pattern.replace('/', '.').replace('$', '.');
    String name = internalName.replace('/', '.');
    return SelectorUtils.match(dotted, name.replace('$', '.'))
        || SelectorUtils.match(dotted, name.replaceFirst("\\$.*", ""));
  }

  public List<NativeMethod> methods() {
    return nativeClasses.stream().flatMap(each -> each.methods().stream()).toList();
  }

  private static String cType(Type type, Map<String, Scan> classes) {
    if (type.getSort() == Type.ARRAY) {
      return type.getDimensions() == 1 && type.getElementType().getSort() != Type.OBJECT
          ? cType(type.getElementType(), classes) + "Array"
          : "jobjectArray";
    }
    if (type.getSort() != Type.OBJECT) {
      return type.getSort() == Type.VOID ? "void" : "j" + type.getClassName();
    }
    return switch (type.getInternalName()) {
      case "java/lang/String" -> "jstring";
      case "java/lang/Class" -> "jclass";
      default -> isThrowable(type.getInternalName(), classes) ? "jthrowable" : "jobject";
    };
  }

  private static boolean isThrowable(String name, Map<String, Scan> classes) {
    Scan own = classes.get(name);
    if (own != null) {
      return isThrowable(own.parent, classes);
    }
    try {
      return Throwable.class.isAssignableFrom(
          Class.forName(name.replace('/', '.'), false, ClassLoader.getPlatformClassLoader()));
    } catch (ClassNotFoundException fromDependency) {
      return name.endsWith("Exception");
    }
  }

  private static final class Scan extends ClassVisitor {
    private record Method(String name, String descriptor, boolean isStatic) {}

    private final Map<String, Object> constants = new LinkedHashMap<>();
    private final List<Method> methods = new ArrayList<>();
    private final String name;
    private final String parent;
    private final boolean callsLoader;
    private String kernelFile = "";
    private final List<String> signatures = new ArrayList<>();

    private Scan(byte[] bytes) {
      super(Opcodes.ASM9);
      ClassReader reader = new ClassReader(bytes);
      name = reader.getClassName();
      parent = Objects.toString(reader.getSuperName(), "");
      callsLoader = new String(bytes, ISO_8859_1).contains("cudamaven/loader/CudaLoader");
      reader.accept(this, ClassReader.SKIP_CODE);
    }

    static Scan of(String where, byte[] bytes) {
      try {
        return new Scan(bytes);
      } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
        throw new CudaException(
            String.format(
                "Cannot read %s as a class file (%s). Run %s, or upgrade cuda-maven-plugin if the"
                    + " class is for a very new Java.",
                where, e.getMessage(), Spelling.Term.CLEAN_COMMAND),
            e);
      }
    }

    String javaName() {
      return name.replace('/', '.');
    }

    @Override
    public @Nullable AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
      if (!descriptor.equals("Lio/github/cudamaven/launch/KernelFile;")) {
        return null;
      }
      return new AnnotationVisitor(Opcodes.ASM9) {
        @Override
        public void visit(@Nullable String element, Object value) {
          if (element == null) {
            signatures.add(value.toString());
          } else if (element.equals("name")) {
            kernelFile = value.toString();
          }
        }

        @Override
        public AnnotationVisitor visitArray(String element) {
          return this;
        }
      };
    }

    @Override
    public @Nullable FieldVisitor visitField(
        int access,
        String field,
        String descriptor,
        @Nullable String signature,
        @Nullable Object value) {
      if (value instanceof Number && (access & Opcodes.ACC_STATIC) != 0) {
        constants.put(field, value);
      }
      return null;
    }

    @Override
    public @Nullable MethodVisitor visitMethod(
        int access,
        String method,
        String descriptor,
        @Nullable String signature,
        String @Nullable [] exceptions) {
      if ((access & Opcodes.ACC_NATIVE) != 0) {
        methods.add(new Method(method, descriptor, (access & Opcodes.ACC_STATIC) != 0));
      }
      return null;
    }

    NativeClass toNativeClass(Map<String, Scan> classes) {
      List<String> names = methods.stream().map(Method::name).toList();
      Map<String, Object> inherited = new LinkedHashMap<>();
      for (Scan scan = this; scan != null; scan = classes.get(scan.parent)) {
        scan.constants.forEach(inherited::putIfAbsent);
      }
      List<NativeMethod> natives = new ArrayList<>();
      for (Method method : methods) {
        String descriptor = method.descriptor();
        List<String> types =
            new ArrayList<>(List.of(cType(Type.getReturnType(descriptor), classes)));
        Arrays.stream(Type.getArgumentTypes(descriptor))
            .forEach(type -> types.add(cType(type, classes)));
        boolean overloaded = names.indexOf(method.name()) != names.lastIndexOf(method.name());
        natives.add(
            new NativeMethod(
                name, method.name(), descriptor, method.isStatic(), overloaded, types));
      }
      return new NativeClass(name, inherited, natives);
    }
  }
}
