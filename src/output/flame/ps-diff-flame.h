#pragma once

#include "ps-flame.h"
