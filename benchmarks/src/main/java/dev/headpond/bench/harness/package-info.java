/** Times a workload within one JVM. */
@NullMarked
package dev.headpond.bench.harness;

import org.jspecify.annotations.NullMarked;
