/* headrace
kind: view
description: Airports by their FAA code.
tags: [staging]
*/
select faa as code, name as airport, tzone as time_zone
from raw.airports
