/**
 * Real servers, child JVMs and a fault proxy, for tests that break things on purpose. Everything listens on free
 * loopback ports, and stops when it is closed or when this JVM ends. Needs Linux or macOS, but not JUnit.
 */
@NullMarked
package dev.headpond.testkit;

import org.jspecify.annotations.NullMarked;
