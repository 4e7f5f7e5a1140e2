#pragma once

/* A work-group's scratch memory has this many 64-bit words for results, and then one for each work-item. */
enum { GroupResultCount = 16 };
