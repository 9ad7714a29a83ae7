package io.github.cudamaven.core.compiler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Refuses the bytes at which NVRTC drops text without a word. It takes 0 and 255 for the end of the
 * source, and a carriage return alone ends no comment or directive.
 */
final class NvrtcText {
  static final Pattern IN_HEADER = Pattern.compile("\\x00|\\r(?=[^\\r\\n])");
  static final Pattern IN_SOURCE = Pattern.compile(IN_HEADER + "|\\xff");

  private NvrtcText() {}

  static void check(Path file, Pattern harmful) {
    String bytes = new String(Disk.bytes(file), ISO_8859_1);
    Matcher found = harmful.matcher(bytes);
    if (!found.find()) {
      return;
    }
    long line = 1 + bytes.chars().limit(found.start()).filter(each -> each == '\n').count();
    throw CudaException.of(
        found.group().equals("\r")
            ? "%s:[%d] ends a line with CR alone, which NVRTC does not take for a line end. Save"
                + " it with LF or CRLF line ends."
            : "%s:[%d] has a byte 0 or 255, as a file saved as UTF-16 does, and NVRTC cannot read"
                + " past that. Save it as UTF-8, with no zero bytes.",
        file,
        line);
  }
}
