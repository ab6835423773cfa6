#pragma once

#include <stdio.h>

#include "acl/acl_base.h"
#include "acl/acl_rt.h"
#include "acl/acl_graphs.h"
#include "acl/acl_op.h"
#include "acl/acl_rt_compile.h"
