// Replaces `new` and `delete` for the whole process. DuckDB plans a statement with thousands of small allocations.
#include <mimalloc-new-delete.h>
