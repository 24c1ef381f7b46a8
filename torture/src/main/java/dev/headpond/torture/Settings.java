package dev.headpond.torture;

import java.time.Duration;
import java.util.List;

/**
 * What a trial is asked to do.
 *
 * @param length how long new faults keep striking
 * @param outage whether to strike only once, with Redis down for the whole length
 */
record Settings(long seed, Topology topology, Duration length, Duration idleTtl, List<Fault> faults, boolean outage) {}
