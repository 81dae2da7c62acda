package blackboard

import "math"

// Vec is a point or a direction, in metres. The ground is the plane of X and Y.
//
// Products are rounded one by one, through float64(), because a fused
// multiply-add would give other results on other processors.
type Vec struct{ X, Y, Z float64 }

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v - w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Scale returns v times f.
func (v Vec) Scale(f float64) Vec { return Vec{float64(v.X * f), float64(v.Y * f), float64(v.Z * f)} }

// Dot returns the dot product.
func (v Vec) Dot(w Vec) float64 { return float64(v.X*w.X) + float64(v.Y*w.Y) + float64(v.Z*w.Z) }

// Length returns the length.
func (v Vec) Length() float64 { return math.Sqrt(v.Dot(v)) }

// Distance returns the distance between two points.
func (v Vec) Distance(w Vec) float64 { return v.Sub(w).Length() }

// Flat returns v without its height.
func (v Vec) Flat() Vec { return Vec{X: v.X, Y: v.Y} }

// Normalized returns v with a length of 1, or the zero vector for itself.
func (v Vec) Normalized() Vec {
	length := v.Length()
	if length == 0 {
		return Vec{}
	}
	return Vec{v.X / length, v.Y / length, v.Z / length}
}

// Angle returns the angle between two directions on the ground, from 0 to 180
// degrees. A direction of no length is 90 degrees off any other.
func (v Vec) Angle(w Vec) float64 {
	v, w = v.Flat(), w.Flat()
	if v == (Vec{}) || w == (Vec{}) {
		return 90
	}
	cross := float64(v.X*w.Y) - float64(v.Y*w.X)
	return math.Abs(math.Atan2(cross, v.Dot(w))) * 180 / math.Pi
}
