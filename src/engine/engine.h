/* All that the parts above the engine may use. docs/architecture.md follows one query through it. */
#ifndef SV_ENGINE_ENGINE_H
#define SV_ENGINE_ENGINE_H

#include "engine/explain/explain.h"
#include "engine/facts/samples.h"
#include "engine/poly/census.h"
#include "engine/poly/flint_bridge.h"
#include "engine/rewrite/rewrite.h"
#include "engine/rewrite/write.h"
#include "engine/scopes/scopes.h"
#include "engine/simplify/simplify.h"

#endif
