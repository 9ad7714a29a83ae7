/** Loads the libraries and kernels that cuda-maven-plugin built. */
@SuppressWarnings("module")
module io.github.cudamaven.loader {
  requires static java.logging;

  exports io.github.cudamaven.loader;
  exports io.github.cudamaven.loader.internal to
      io.github.cudamaven.launch;

  // Each natives jar provides this, so that the JVM resolves it with no flag. None is ever called.
  uses java.util.function.Supplier;
}
