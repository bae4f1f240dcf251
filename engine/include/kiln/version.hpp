#pragma once

/// Rises with each release that adds to the SDK. Source written for one version compiles with all later ones;
/// `#if KILN_SDK_VERSION >= N` lets it use an addition and still compile with earlier ones.
#define KILN_SDK_VERSION 5  // NOLINT(modernize-macro-to-enum)
