package io.github.cudamaven.core.jni;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.loader.format.Platform;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes the headers that javac -h would, under the same names. */
public final class JniHeaders {
  // A JDK has only its own system's jni_md.h. Those of 64-bit Linux and macOS are all alike.
  private static final String WINDOWS_TYPES =
      """
      #pragma once
      #define JNIEXPORT __declspec(dllexport)
      #define JNIIMPORT __declspec(dllimport)
      #define JNICALL
      typedef signed char jbyte;
      typedef long jint;
      typedef long long jlong;
      """;

  private JniHeaders() {}

  /** Leaves unchanged headers untouched, and removes those of classes that are gone. */
  public static void write(JavaClasses classes, Path folder) {
    Set<Path> written = new HashSet<>();
    for (JavaClasses.NativeClass each : classes.nativeClasses()) {
      written.add(Disk.write(folder.resolve(flatName(each) + ".h"), header(each)));
    }
    Disk.children(Disk.folder(folder)).stream()
        .filter(file -> !written.contains(file))
        .forEach(Disk::delete);
  }

  /** The folders with jni.h and jni_md.h for a target. */
  public static List<Path> jdkFolders(Host host, Platform target, Path workFolder) {
    Path include = host.javaHome().resolve("include");
    if (!Disk.exists(include.resolve("jni.h"))) {
      throw CudaException.of(
          "There is no jni.h in %s. Run the build on a full JDK: point JAVA_HOME at one.", include);
    }
    if (target.isWindows() && !host.isWindows()) {
      return List.of(
          include, Disk.parent(Disk.write(workFolder.resolve("win32/jni_md.h"), WINDOWS_TYPES)));
    }
    String unix = Disk.isFolder(include.resolve("darwin")) ? "darwin" : "linux";
    return List.of(include, include.resolve(host.isWindows() ? "win32" : unix));
  }

  private static String header(JavaClasses.NativeClass nativeClass) {
    StringBuilder defines = new StringBuilder();
    for (Map.Entry<String, Object> constant : nativeClass.constants().entrySet()) {
      String name = macro(nativeClass, constant.getKey());
      defines.append("#define " + name + " " + literal(constant.getValue()) + "\n");
    }
    String functions =
        nativeClass.methods().stream().map(each -> each.declaration() + ";\n").collect(joining());
    return """
    /* Generated from a class file by cuda-maven-plugin. */
    #ifndef _Included_%1$s
    #define _Included_%1$s
    #include <jni.h>
    %2$s#ifdef __cplusplus
    extern "C" {
    #endif
    %3$s#ifdef __cplusplus
    }
    #endif
    #endif
    """
        .formatted(identifier(flatName(nativeClass)), defines, functions);
  }

  public static String macro(JavaClasses.NativeClass nativeClass, String field) {
    return identifier(flatName(nativeClass) + "_" + field);
  }

  private static String flatName(JavaClasses.NativeClass nativeClass) {
    return nativeClass.name().replace('/', '_').replace('$', '_');
  }

  private static String identifier(String name) {
    return name.chars().mapToObj(c -> c == '_' ? "_" : NativeMethod.mangle(c)).collect(joining());
  }

  public static String literal(Object value) {
    double number = ((Number) value).doubleValue();
    if (Double.isNaN(number)) {
      return "(0.0 * (1e308 * 10))";
    }
    if (Double.isInfinite(number)) {
      return number < 0 ? "(-(1e308 * 10))" : "((1e308 * 10))";
    }
    if (value.equals(Long.MIN_VALUE)) {
      return "(-9223372036854775807LL - 1)";
    }
    if (value instanceof Float || value instanceof Double) {
      // Double.toString differs between JDKs, and this text can be part of the source digest.
      String digits = new BigDecimal(number).round(new MathContext(17)).toString();
      return digits.replaceFirst("^-?\\d+$", "$0.0") + (value instanceof Float ? "f" : "");
    }
    return value + (value instanceof Long ? "LL" : "L");
  }
}
